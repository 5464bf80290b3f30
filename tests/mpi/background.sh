#!/bin/bash
# background.sh PLACEMENT: nonblocking and persistent calls.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 5 2)
on_placement "$1" "$count"
if ! has_hook; then
    TEST_COLLECTIVES=allreduce TEST_FORM=1 topics "$count" random
    expect_report '[.rows[] | select(.collective == "iallreduce" and .comm_size > 1)]
        | length > 0 and all(.strategy == "native" and (.reason | test("background")))'
    exit
fi

# in_form PATTERN: the collectives that the shim should take, with each name put for the &.
in_form() {
    local collectives=$everything
    [[ $placement != auto-nodes ]] || collectives="$trees $allgathers"
    sed -E "s/[a-z_]+/$1/g" <<<"$collectives"
}

# The library's own nonblocking calls read arguments that do not count, which here are garbage.
[[ $placement != auto-nodes ]] || export TEST_COLLECTIVES="$trees $allgathers"
TEST_THREADS=1 topics "$count" pending_in_threads
expect_report 'calls((.collective | startswith("i")) and .strategy != "native") > 100'

TEST_FORM=1 topics "$count" sweep
expect_all rerouted "$(in_form 'i&')"
TEST_FORM=2 topics "$count" random
expect_all rerouted "$(in_form '&_init')"
topics "$count" many_pending blocked_elsewhere freed_while_pending restarts
expect_no_native "$(in_form 'i&') allreduce_init"
[[ $placement != shm ]] || topics "$count" refused_on_one_rank root_far_ahead
COLLSHIM_REPORT=0 TEST_ANY_FORM=1 topics "$count" many_pending restarts random
COLLSHIM_VERIFY=1 TEST_ANY_FORM=1 topics "$count" random restarts
expect_rerouted iallreduce allreduce_init

# A rule for one form comes before those of the blocking call, and leaves the others alone.
echo "allreduce_init,ibcast flat" >"$scratch/rules"
COLLSHIM_IALLREDUCE=tree COLLSHIM_ALLREDUCE=ring COLLSHIM_RULES=$scratch/rules \
    launch "$count" "$TEST_BUILD/collshim-bench" --calls 2 {allreduce,iallreduce,allreduce_init,ibcast}:64
expect_strategy allreduce ring 19
expect_strategy iallreduce tree 19
expect_strategy allreduce_init flat 19
expect_strategy ibcast flat 19
