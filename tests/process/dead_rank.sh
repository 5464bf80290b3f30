#!/usr/bin/env bash
# A fault-tolerant job gets its errors, and the report says why it stayed native.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

"$TEST_MPIEXEC" --version | grep -Eq 'Open MPI\) [5-9]' || skip "this needs Open MPI 5"
COLLSHIM_REPORT=$report timeout -k 5 30 "$TEST_MPIEXEC" --with-ft ulfm -n 3 \
    env "LD_PRELOAD=$preload" ./dead_rank >"$scratch/output" </dev/null || true
(($(grep -c 'was told' "$scratch/output") == 2)) || fail "the survivors were not both told"
expect_report 'calls(.collective == "allreduce" and (.reason | test("fault-tolerant"))) == 1'
