#!/usr/bin/env bash
# LAMMPS: C++, with alltoallv in its Fourier transforms and tiny allreduces in every step.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

require lmp

check() {
    expect_near "the last temperature" "$(awk '$1 == 100 && NF == 2 { print $2 }' output)" \
        1.2198044 2e-7
}

under_all_settings check lmp -in salt.lammps -log none -nocite
