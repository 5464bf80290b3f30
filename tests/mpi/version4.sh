#!/bin/bash
# MPI-4: large-count calls on some ranks, and sessions.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

[[ -x $TEST_BUILD/tests/mpi/mpi-sessions ]] || skip "this MPI is older than version 4"
for strategy in shm "ring segment=8K; pairwise; flat"; do
    COLLSHIM_STRATEGY=$strategy topics 2 large_counts
    expect_all rerouted "$everything"
done
COLLSHIM_STRATEGY=shm launch 2 "$TEST_BUILD/tests/mpi/mpi-sessions"
COLLSHIM_STRATEGY=shm launch 2 "$TEST_BUILD/tests/mpi/mpi-sessions" beside-world
expect_strategy bcast shm
