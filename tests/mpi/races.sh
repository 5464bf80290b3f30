#!/bin/bash
# `auto` keeps what measures fastest, on all ranks alike. The clock is that of clock_mock.c.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

unset COLLSHIM_ADAPT
export ALSO_PRELOAD=$TEST_BUILD/tests/mpi/libclock-mock.so
export TEST_COLLECTIVES="bcast reduce allreduce allgatherv alltoall alltoallv $rooted reduce_scatter_block"
count=$(ranks 4 2)
if [[ $1 == nodes ]]; then
    COLLSHIM_NODE_MAP=$(ranks 0,1,0,2 0,1)
    export COLLSHIM_NODE_MAP
fi

digests() {
    topics "$(ranks 6 2)" same_bits_in_races
    grep ^digest "$output" | sort
}

check_winners() {
    # Calls of 3 ms are timed as they are made, and shorter ones are rehearsed.
    for TEST_MICROSECONDS in 450 3000; do
        export TEST_MICROSECONDS
        TEST_LIBRARY_PERCENT=40 topics "$count" faster_one_wins
        expect_report '.races | length >= 19 and all(.settled and .winner == "native")'
        expect_report 'calls(.reason == "auto measured the library to be faster") > 0'
        TEST_COLLECTIVES="bcast allreduce alltoallv" TEST_LIBRARY_PERCENT=200 \
            topics "$count" faster_one_wins
        expect_report '.races | all(.winner != "native" and .speedup > 1.4 and .speedup < 2.8)'
    done
    unset TEST_MICROSECONDS
    topics "$count" change_in_mid_run
    TEST_LIBRARY_PERCENT=40 topics "$count" remade_communicators
    TEST_THREADS=1 topics "$count" races_in_threads
}

check_bits() {
    [[ $1 == node ]] || COLLSHIM_NODE_MAP=$(ranks 0,1,2,0,3,4 0,1)
    export TEST_LIBRARY_PERCENT=40 TEST_NOISE_PERCENT=60
    local expected
    expected=$(COLLSHIM_ADAPT=0 digests)
    expect_report '.races == []'
    for TEST_MICROSECONDS in 450 3000; do
        export TEST_MICROSECONDS
        [[ $(digests) == "$expected" ]] || fail "racing changed the bits"
        expect_report '.races | all(.exact == false and .winner != "native")
            and (map(select(.other_bits == "native" and .other_bits_speedup > 1.5)) | length >= 8)'
    done
    COLLSHIM_ADAPT=all launch "$(ranks 6 2)" "$TEST_BUILD/collshim-bench" --calls 100 allreduce:8
    expect_report '.races | any(.exact == false and .winner == "native")'
}

check_bent_rules() {
    export TEST_LIBRARY_PERCENT=40
    unset TEST_COLLECTIVES
    [[ $1 == node ]] || COLLSHIM_NODE_MAP=cyclic:2
    if [[ $TEST_MPI == openmpi ]]; then
        TEST_AGE_SECONDS=12 topics 3 skipped_empty_calls eager_calls
        TEST_THREADS=1 topics 3 mixture
    fi
    topics "$count" types_of_other_sizes
    for size in 3 300; do
        TEST_LIBRARY_WINS=$size expect_failure 'rank . waits in a' topics 2 larger_buffers_after_races
    done
}

check_learning() {
    export TEST_COLLECTIVES=bcast TEST_LIBRARY_PERCENT=40
    local learned=$scratch/77-$HOSTNAME-%.rules
    SLURM_JOB_ID=77 COLLSHIM_REPORT=0 COLLSHIM_LEARN=$scratch/%j-%h-%%.rules topics "$count" faster_one_wins
    expect_text "^bcast bytes>=17 bytes<=32 ranks=$count nodes=[0-9] native$" "$learned"
    # What the user names is not raced, and nor is what is rare.
    COLLSHIM_RULES=$learned topics "$count" faster_one_wins
    expect_report '.races == [] and calls(.collective == "bcast" and .strategy != "native") == 0'
    launch "$count" "$TEST_BUILD/collshim-bench" --calls 10 --batches 5 allreduce:8 bcast:8K >"$output"
    expect_report '.races == []'
    COLLSHIM_REPORT=1 topics "$count" faster_one_wins 2>"$scratch/table"
    expect_text 'measured the library to be faster' "$scratch/table"
    COLLSHIM_LEARN=$scratch/none/job.rules expect_failure 'COLLSHIM_LEARN: cannot write' topics "$count" sweep
}

(check_winners)
(check_bits "$1")
(check_bent_rules "$1")
(check_learning)
