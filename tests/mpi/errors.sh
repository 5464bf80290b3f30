#!/bin/bash
# errors.sh PLACEMENT: bad arguments get the library's own error classes, and a receiver with too
# little room gets MPI_ERR_TRUNCATE.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
launch_plain "$count" "$program" bad_arguments >"$scratch/plain.txt"
on_placement "$1" "$count"
topics "$count" bad_arguments
diff <(grep ^class "$scratch/plain.txt") <(grep ^class "$output") || fail "the error classes differ"
expect_rerouted bcast allreduce alltoall

topics "$count" truncation
expect_work "bcast gather scatter"
