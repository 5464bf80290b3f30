#!/usr/bin/env bash
# mpi4py-fft: transposes by MPI_Alltoallw of subarray types, on the rows and columns of a grid.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

python=/usr/bin/python3
$python -c 'import importlib.util as u; exit(not u.find_spec("mpi4py_fft"))' ||
    skip "python3-mpi4py-fft is not installed"

for setting in "auto block:6" "bundled 0,1,1,0,0,1"; do
    read -r strategy nodes <<<"$setting"
    COLLSHIM_ALLTOALLW=$strategy COLLSHIM_NODE_MAP=$nodes launch 6 $python fft.py >output
    expect_near "the error" "$(awk '$1 == "error" { print $2 }' output)" 0 1e-12
    expect_rerouted alltoallw
done
