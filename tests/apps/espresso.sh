#!/usr/bin/env bash
# Quantum ESPRESSO: Fortran, many alltoalls and barriers, splits and user operations.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

require pw.x
export ESPRESSO_PSEUDO=/usr/share/espresso/pseudo
[[ -f $ESPRESSO_PSEUDO/Si.pz-vbc.UPF ]] || skip "quantum-espresso-data is not installed"

check() {
    expect_text 'JOB DONE' output
    expect_near "the total energy" "$(awk '/^! +total energy/ { print $5 }' output)" \
        -15.85219079 2e-8
}

under_all_settings check pw.x -in silicon.pw
