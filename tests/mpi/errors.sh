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

# The library's own one-copy transfer overruns a short buffer.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma
topics "$count" truncation
expect_work "bcast gather scatter"
[[ $1 != shm ]] || topics "$count" unequal_lengths bad_at_root
