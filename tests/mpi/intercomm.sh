#!/bin/bash
# Broadcasts between two groups of unequal sizes.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 7 3)
export TEST_COLLECTIVES=barrier

COLLSHIM_BCAST=shm topics "$count" intercommunicators
expect_rerouted bcast
[[ $TEST_MPI == openmpi ]] || exit 0

topics 2 intercommunicators
expect_rerouted bcast
COLLSHIM_BCAST="node-tree segment=4K" COLLSHIM_NODE_MAP=$(uneven 7) topics 7 intercommunicators
expect_no_native bcast
COLLSHIM_BCAST="rectangle segment=4K" COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=3x3 \
    topics 9 intercommunicators
expect_strategy bcast rectangle
expect_no_native bcast
