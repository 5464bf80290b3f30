#!/usr/bin/env bash
# A child that exits runs the shim's destructors, and one that execs inherits its descriptors.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

no_report="run:! grep -sL partial $report | grep ."
# shellcheck disable=SC2016
no_descriptor='run:! ls -l /proc/$$/fd | grep -E "(shm/|memfd:).*collshim"'
COLLSHIM_STRATEGY=shm launch 3 ./job work fork work "$no_report" "$no_descriptor" fork work
expect_workload shm 3
