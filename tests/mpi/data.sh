#!/bin/bash
# data.sh PLACEMENT: datatypes, displacements, ignored arguments and the order of folds.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 6 3)
on_placement "$1" "$count"
topics "$count" layouts million_values padded_pairs columns falling_elements rank_order \
    long_messages empty_types
expect_work "$everything"
