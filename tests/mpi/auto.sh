#!/bin/bash
# With nothing set but the placement, whatever the shim picks is right.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

for count in $(ranks "2 8" 2); do
    topics "$count" sweep random barrier_waits
    expect_report "[.rows[] | select(.strategy == \"shm\").collective] | unique | length ==
        $(wc -w <<<"$everything")"
done
[[ $TEST_MPI == openmpi ]] || exit 0

COLLSHIM_NODE_MAP=$(uneven 11) topics 11 sweep random long_messages barrier_waits
expect_rerouted bcast reduce allreduce barrier allgather
COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=3x3 topics 9 random long_messages boxes
expect_strategy bcast rectangle
