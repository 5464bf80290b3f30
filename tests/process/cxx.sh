#!/usr/bin/env bash
# A C++ program that starts and ends MPI outside main.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

require "$(wrapper mpicxx)"
"$(wrapper mpicxx)" -Wall -Werror -DOMPI_SKIP_MPICXX -o "$scratch/session" \
    "$TEST_SOURCE/tests/process/session.cpp"
launch 3 "$scratch/session"
expect_strategy bcast shm 1
expect_strategy allreduce shm 2
expect_strategy barrier shm 1
