#!/usr/bin/env bash
# Resource limits, as batch systems set them, under which the program runs without the shim.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

# Shared memory counts as a file, and growing one past the limit raises SIGXFSZ.
(ulimit -f 50000 && launch 8 ./job)
expect_rerouted bcast allreduce allgather alltoall barrier

# The shim must not use up the program's address space, even with pages that it never touches.
size="run:awk '/^VmSize/ { print \$2 }' /proc/\$PPID/status >$scratch/size"
export MALLOC_ARENA_MAX=1
launch_plain 8 ./job work "$size"
(ulimit -v $(($(cat "$scratch/size") + 150000)) && launch 8 ./job)
expect_rerouted bcast allreduce allgather alltoall barrier
