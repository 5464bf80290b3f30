#!/bin/bash
# Long messages arrive with one copy, with two, and with no shared memory at all.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

use_kernel_mock
export COLLSHIM_STRATEGY=shm COLLSHIM_SINGLE_COPY=1 TEST_COLLECTIVES=$everything
count=$(ranks 3 2)

check() {
    topics "$count" long_messages 2>"$scratch/log" || fail "$(cat "$scratch/log")"
    expect_all "${1-shm}" "$everything"
}

MOCK_READV=log COLLSHIM_SINGLE_COPY=0 check
! grep -q ^mock: "$scratch/log" || fail "COLLSHIM_SINGLE_COPY=0 still read a peer's memory"
MOCK_READV=forbid MOCK_RANK=1 check
COLLSHIM_SHM_LIMIT=0 COLLSHIM_STRATEGY=$never_native check rerouted
expect_report 'calls(.strategy == "shm") == 0 and all(.rows[]; .reason != "")'

require_single_copy
MOCK_READV=log check
expect_text "^mock: read [0-9]" "$scratch/log"
MOCK_READV=short check
MOCK_READV=refuse MOCK_RANK=1 check
