#!/bin/bash
# communicators.sh PLACEMENT: thousands of communicators, alive, freed or leaked.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
on_placement "$1" "$count"
list=(lopsided_communicators live_communicators freed_communicators)
# MPICH itself runs out after 2,046.
[[ $TEST_MPI == mpich ]] || list+=(leaked_communicators)
topics "$count" "${list[@]}"
expect_rerouted bcast allreduce
