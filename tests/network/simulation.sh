#!/bin/bash
# The shim inside SimGrid, on checked data. Simulated times are the same on every run and machine.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"
require smpicc smpirun
[[ -f $TEST_BUILD/libcollshim-smpi.a ]] || skip "this build has no libcollshim-smpi.a"

simulate() {
    COLLSHIM_REPORT=$report "$TEST_SOURCE/tests/network/simulate" --build "$TEST_BUILD" --checked \
        --peers ompi "$@" | tee "$scratch/table"
}

# One link needs 524 us for 1 MiB, so a third of that takes more than three links at once.
simulate --collectives bcast --sizes 1M torus:3x3x4,shuffled
expect_strategy bcast rectangle
awk '$1 == "bcast" && $3 < 524 / 3 {found = 1} END {exit !found}' "$scratch/table" ||
    fail "the broadcast did not use the links of the torus side by side"

simulate --collectives reduce,allreduce,barrier,alltoall,allgather --sizes 8,4K,256K \
    torus:3x2x2,ranks=2,cyclic fat-tree:2,ranks=2,shuffled dragonfly:2,ranks=1
expect_report '.nodes == 32'
expect_rerouted allgather

# Holes and sub-boxes take other paths through `rectangle`.
simulate --collectives bcast,allreduce,allgather --sizes 8,200K torus:4x3x2,holes torus:3x3x2,group=9
expect_strategy allgather rectangle
