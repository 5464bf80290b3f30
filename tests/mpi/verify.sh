#!/bin/bash
# COLLSHIM_VERIFY is silent about right results, even where the library's are wrong, and names a
# result that was corrupted.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

export COLLSHIM_VERIFY=1
unset OMPI_MCA_coll
count=$(ranks 4 2)

quietly() {
    topics "$count" "$@" 2>"$scratch/log" || fail "$(cat "$scratch/log")"
    ! grep ^collshim: "$scratch/log" || fail "verification complained of right results"
    expect_rerouted allreduce
}

export TEST_CALLS=1000
COLLSHIM_STRATEGY="shm; radix-k" quietly random c_operations fortran_operations same_bits rank_order \
    empty_types layouts padded_pairs intercommunicators wildcard_receive attribute_callbacks
COLLSHIM_STRATEGY=$never_native COLLSHIM_NODE_MAP=$(uneven "$count") quietly random same_bits

# Open MPI's ring, when forced, ignores that an operation is not commutative.
OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_allreduce_algorithm=4 quietly rank_order

require_single_copy
use_kernel_mock
export COLLSHIM_STRATEGY=shm COLLSHIM_SINGLE_COPY=1 MOCK_READV=corrupt MOCK_RANK=1
COLLSHIM_VERIFY=0 topics 2 unchecked
expect_failure 'alltoall.*rank 1.*\b500\b' topics 2 unchecked
