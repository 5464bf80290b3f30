#!/usr/bin/env bash
# PETSc: conjugate gradients, whose pipelined form overlaps an Iallreduce with its products.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

# Debian finds petsc4py through this.
for PETSC_DIR in /usr/lib/petscdir/petsc*/*-real; do
    export PETSC_DIR
done
python=/usr/bin/python3
$python -c 'import petsc4py' || skip "python3-petsc4py-real is not installed"

for map in block:4 0,1,1,0; do
    for method in cg pipecg; do
        COLLSHIM_NODE_MAP=$map launch 4 $python poisson.py $method >output
        expect_near "the error" "$(awk '$1 == "error" { print $2 }' output)" 0 1e-6
        expect_mostly_rerouted
    done
    expect_report 'calls(.collective == "iallreduce" and .strategy != "native") > 200'
done
