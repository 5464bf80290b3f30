#!/bin/bash
# Communicators with members from another world stay native, and the world's own calls do not.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

[[ $TEST_MPI == openmpi ]] || skip "Debian's MPICH cannot spawn"
# Separate jobs share no memory, so they talk over loopback.
export OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo
COLLSHIM_STRATEGY=shm topics 3 spawn
expect_report 'calls(.comm_size == 5 and .strategy != "native") == 0'
expect_report 'calls(.comm_size == 3 and .collective == "allgather" and .strategy == "shm") == 2'
