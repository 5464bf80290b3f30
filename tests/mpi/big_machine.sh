#!/bin/bash
# big_machine.sh RANKS: a pretend two-socket machine with a processor for each rank. Shared memory
# uses other protocols when ranks do not share processors, and again on a node of over 16.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

needs_many_ranks
use_kernel_mock
export COLLSHIM_SINGLE_COPY=$(($1 > 16)) MOCK_PROCESSOR_STEP=3 TEST_CALLS=$((6000 / $1))

on_machine() {
    launch "$1" "HWLOC_SYNTHETIC=package:2 numa:2 l3:2 core:8 pu:1" "$program" "${@:2}" >"$output"
}

COLLSHIM_VERBOSE=1 COLLSHIM_STRATEGY="shm; $never_native" on_machine "$1" random barrier_waits \
    rank_order same_bits long_messages 2>"$scratch/log" || fail "$(cat "$scratch/log")"
expect_text ' 3@0/0/1 ' "$scratch/log"
expect_no_native "$everything"

# All ranks but one share a node, so shared memory is a stage, and its leader moves with the root.
COLLSHIM_NODE_MAP=block:$(($1 - 1)) COLLSHIM_STRATEGY=$never_native on_machine "$1" random barrier_waits
expect_all rerouted "$everything"
