#!/bin/bash
# frees.sh PLACEMENT: objects outlast the calls that use them, and a late rank still does its part.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
on_placement "$1" "$count"
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma
TEST_THREADS=1 topics "$count" hidden_frees freed_in_use late_delete_callback late_rank \
    distributed_arrays fortran_true
expect_no_native "bcast allreduce allgather"
TEST_THREADS=1 topics "$count" unread_mailbox
expect_rerouted bcast allreduce
