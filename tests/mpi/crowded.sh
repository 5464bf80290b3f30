#!/bin/bash
# Ranks that are bound to one core take turns, even if the library does not know that they share it.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
OMPI_MCA_mpi_yield_when_idle=0 LAUNCH_SECONDS=20 launch 2 taskset -c "$core" "$program" crowded >"$output"
expect_all shm "barrier allreduce"
