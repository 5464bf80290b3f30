#!/bin/bash
# mixture.sh PLACEMENT: collectives among messages, threads, frees and late ranks.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 4 2)
on_placement "$1" "$count"
export OMPI_MCA_hwloc_base_binding_policy=none
for seed in ${TEST_SEEDS:-1 2}; do
    TEST_SEED=$seed TEST_THREADS=1 TEST_CALLS=$(ranks 600 60) topics "$count" mixture
    expect_work "$everything"
done
