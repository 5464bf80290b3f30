#!/usr/bin/env bash
# Ranks of one node in a container each, so that they share less than the MPI library believes.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

[[ $TEST_MPI == openmpi ]] || skip "MPICH needs its ranks to share /dev/shm"
enter_mount_namespace
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo COLLSHIM_STRATEGY=shm

# Every rank is process 1, with the same addresses: reading "a peer" succeeds, and reads oneself.
COLLSHIM_SINGLE_COPY=1 launch 3 unshare --pid --fork --kill-child setarch -R ./job
expect_workload shm

launch 3 unshare --mount sh -c 'mount -t tmpfs tmpfs /dev/shm && exec ./job'
expect_report 'calls(.strategy == "shm") == 0 and calls(.reason != "") == 15'
