#!/bin/bash
# A million calls on 100,000 communicators leave memory, descriptors and /dev/shm as they were.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

leftovers() {
    find /dev/shm -iname '*collshim*' | sort
}

before=$(leftovers)
topics 2 soak
expect_report 'calls(.collective == "comm_split") == 100000 and calls(.strategy == "shm") > 700000'
[[ $(leftovers) == "$before" ]] || fail "shared memory was left behind: $(leftovers)"
