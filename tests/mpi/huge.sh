#!/bin/bash
# Messages, elements and totals of over 2 GiB.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

(($(awk '/^MemAvailable/ {print $2}' /proc/meminfo) > 12 << 20)) || skip "this needs 12 GiB of memory"
for settings in COLLSHIM_SINGLE_COPY={0,1} "COLLSHIM_STRATEGY=ring; flat"; do
    launch 2 "$settings" "$program" huge >"$output"
    expect_no_native "bcast allreduce allgather gatherv"
done
