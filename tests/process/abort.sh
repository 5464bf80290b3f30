#!/usr/bin/env bash
# MPI_Abort keeps its exit status, and the aborting rank, here not rank 0, writes what it knows.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

status=0
COLLSHIM_STRATEGY=shm launch 3 ./job work abort || status=$?
((status == 42)) || fail "the job ended with status $status, not 42"
expect_report '.ranks == 3 and .aborted and .partial'
expect_workload shm
