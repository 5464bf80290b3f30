#!/bin/bash
# Programs that break MPI's rules get the library's result or error, or one message. None hangs.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
topics "$count" skipped_empty_calls eager_calls
expect_no_native "$everything"
topics 2 probe_after_barrier
expect_no_native barrier
# These leave some calls to the library, and MPICH 5's own make ranks meet.
if [[ $TEST_MPI == openmpi ]]; then
    topics 2 eager_calls_after_idup
    expect_report 'calls(.collective == "reduce" and .strategy == "native" and .reason != "") > 0'
    expect_rerouted bcast allreduce barrier
    COLLSHIM_NODE_MAP=block:1 topics 2 skipped_empty_calls eager_calls
    expect_rerouted bcast reduce gather
fi

# same_classes TOPIC: the error classes are the library's own.
same_classes() {
    launch_plain 2 "$program" "$1" >"$scratch/plain.txt"
    topics 2 "$1"
    diff <(grep ^class "$scratch/plain.txt" | sort) <(grep ^class "$output" | sort) ||
        fail "the error classes differ"
    expect_rerouted bcast
}

same_classes doubtful_arguments
TEST_SENT=10 TEST_ROOM=1048576 same_classes larger_buffers
TEST_SENT=10 TEST_ROOM=200 COLLSHIM_NODE_MAP=block:1 same_classes larger_buffers
for map in block:1 block:2; do
    COLLSHIM_NODE_MAP=$map topics "$count" larger_buffers
    expect_no_native bcast
done
if [[ $TEST_MPI == openmpi ]]; then
    COLLSHIM_SINGLE_COPY=1 topics 4 overlapping_allgather
    expect_no_native allgather
    COLLSHIM_NODE_MAP=block:2 topics 4 overlapping_allgather
    expect_no_native allgather
fi

# stops PATTERN TOPIC: each rank that notices may say so, in a line.
stops() {
    local status=0
    topics 2 "$2" 2>"$scratch/log" || status=$?
    ((status != 0 && status != 124)) || fail "the status was $status"
    expect_text "^collshim: .*$1" "$scratch/log"
}

TEST_SENT=10 TEST_ROOM=1048576 COLLSHIM_NODE_MAP=block:1 stops 'rank 1 waits in a bcast' larger_buffers
for mistake in 0 1 2; do
    TEST_MISTAKE=$mistake stops 'disagree' disagreement
    TEST_MISTAKE=$mistake COLLSHIM_NODE_MAP=block:1 stops 'disagree' disagreement
done
TEST_MISTAKE=3 stops 'rank 1 had bad arguments in a bcast' disagreement

export COLLSHIM_VERIFY=1
TEST_MISTAKE=0 expect_failure 'rank 0 .*root 1.*rank 1 .*root 0' topics 2 disagreement
TEST_MISTAKE=1 expect_failure 'rank 0 .*allreduce.*rank 1 .*barrier' topics 2 disagreement
TEST_MISTAKE=4 expect_failure 'rank 0 .*4 bytes.*rank 1 .*8 bytes' topics 2 disagreement
TEST_MISTAKE=5 expect_failure 'gatherv, rank 1 sends 8 bytes.*rank 0 .*expects 4' topics 2 disagreement
