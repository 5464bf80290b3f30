#!/bin/bash
# data.sh PLACEMENT: datatypes, displacements, ignored arguments and the order of folds.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 6 3)
on_placement "$1" "$count"
topics "$count" layouts million_values padded_pairs columns falling_elements rank_order \
    long_messages nested_types
expect_work "$everything"

# Across nodes, auto leaves gathers and scatters to Open MPI, whose own fail on empty types.
[[ $1 != auto-nodes ]] || export TEST_COLLECTIVES="$trees $allgathers"
topics "$count" empty_types
expect_work "bcast allgather"
