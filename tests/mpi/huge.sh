#!/bin/bash
# Messages, elements and totals of over 2 GiB.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

(($(awk '/^MemAvailable/ {print $2}' /proc/meminfo) > 12 << 20)) || skip "this needs 12 GiB of memory"
for strategy in shm "ring; flat"; do
    COLLSHIM_STRATEGY=$strategy topics 2 huge
    expect_no_native "bcast allreduce allgather gatherv"
done
