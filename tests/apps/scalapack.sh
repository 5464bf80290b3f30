#!/usr/bin/env bash
# ScaLAPACK's LU and QR testers: row and column communicators, and a derived type in every call.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

testers=$(echo /usr/lib/*/scalapack/openmpi-tests)
[[ -x $testers/xdlu ]] || skip "scalapack-mpi-test is not installed"

# The testers exit with 0 whatever happens.
check() {
    expect_text "^ +$cases tests completed and passed" output
    expect_text '^ +0 tests completed and failed' output
    expect_text '^ +0 tests skipped' output
}

cases=4
under_all_settings check "$testers/xdlu"
cases=6
under_all_settings check "$testers/xdqr"
