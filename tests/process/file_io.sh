#!/usr/bin/env bash
# MPI-IO works beside the shim. ROMIO's own collectives even go through it.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

launch 4 ./file_io "$scratch/default.dat"
expect_rerouted bcast allreduce allgather alltoall barrier

# The workload makes three allreduces, so any more are ROMIO's.
OMPI_MCA_io=^ompio COLLSHIM_NODE_MAP=0,1,1,0 COLLSHIM_STRATEGY=hypercube \
    launch 4 ./file_io "$scratch/romio.dat"
expect_report 'calls(.collective == "allreduce" and .strategy == "hypercube") > 3'
