#!/bin/bash
# control.sh PLACEMENT: progress, lifetimes, callbacks and every way to make a communicator.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 6 2)
[[ $1 != torus ]] || needs_many_ranks
on_placement "$1" "$count"
# The library must not win a race: it lets a rank run ahead without bound, and cannot use a dying type.
export COLLSHIM_ADAPT=0
# A long message then moves only while its sender is inside the library.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma

topics "$count" wildcard_receive progress run_ahead reused_handles staggered_free twins \
    attribute_callbacks type_callbacks constructors delete_callbacks
expect_work "bcast allreduce"
expect_text "collectives worked inside MPI_Finalize" "$output"
for constructor in split split_type dup create create_group; do
    expect_report "calls(.collective == \"comm_$constructor\") > 0"
done
expect_report 'calls(.collective == "cart_create") == 1 and calls(.collective == "cart_sub") > 0'
