#!/usr/bin/env bash
# A program of the other MPI is refused, by name, before its handles can crash anything.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

if [[ $TEST_MPI == openmpi ]]; then
    other=mpich message='built for Open MPI .* uses MPICH '
else
    other=openmpi message='built for MPICH .* uses Open MPI '
fi
require mpicc.$other
[[ $TEST_MPIEXEC -ef /usr/bin/mpiexec.$TEST_MPI ]] ||
    skip "libraries of two distributions may clash before the shim runs"

mpicc.$other -D_GNU_SOURCE -I"$TEST_SOURCE" -o "$scratch/job" \
    "$TEST_SOURCE"/tests/process/{job,workload}.c
TEST_MPIEXEC=mpiexec.$other expect_failure "$message" launch 3 "$scratch/job"

# Debian's mpi4py opens Open MPI privately, long after the shim was loaded.
if [[ $other == openmpi ]] && /usr/bin/python3 -c 'import mpi4py'; then
    TEST_MPIEXEC=mpiexec.$other expect_failure "$message" \
        launch 2 /usr/bin/python3 -c 'from mpi4py import MPI'
fi
