#!/bin/bash
# Every predefined operation and type, through shared memory and through messages.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
for strategy in shm "ring segment=1K"; do
    COLLSHIM_STRATEGY=$strategy topics "$count" c_operations fortran_operations
    expect_no_native allreduce
done
