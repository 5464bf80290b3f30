#!/bin/bash
# communicators.sh PLACEMENT: thousands of communicators, alive, freed or leaked.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
on_placement "$1" "$count"
topics "$count" lopsided_communicators live_communicators freed_communicators
expect_rerouted bcast allreduce
# MPICH itself runs out after 2,046.
[[ $TEST_MPI == mpich ]] || topics "$count" leaked_communicators
