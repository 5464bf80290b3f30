#!/usr/bin/env bash
# All three Fortran bindings are rerouted, though they bypass the C entry points.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

require "$(wrapper mpifort)"
cd "$scratch"
for binding in MPIF_H USE_MPI USE_MPI_F08; do
    # Without interfaces, gfortran objects to buffers of different types.
    if ! "$(wrapper mpifort)" -D$binding -fallow-argument-mismatch -w -o bindings \
        "$TEST_SOURCE/tests/process/bindings.F90" 2>errors; then
        ! grep -q 'different version of GNU Fortran' errors ||
            skip "mpif.h passed, but this MPI's modules are for another gfortran"
        fail "$(cat errors)"
    fi
    launch 4 ./bindings
    expect_strategy bcast shm 2
    expect_strategy allreduce shm 3
    expect_strategy reduce shm 1
    expect_rerouted alltoall allgather barrier exscan
    ! has_hook || expect_rerouted iallreduce
    if has_hook && ! is_open_mpi_5; then
        expect_rerouted ialltoallw
    else
        expect_strategy ialltoallw native
    fi
    expect_report 'calls(.collective == "comm_split") == 1'
done
