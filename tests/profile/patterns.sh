#!/usr/bin/env bash
# Waiting goes to the right call and the right rank, or is said to be unknown.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

# expect_row PATTERN COLLECTIVE FILTER
expect_row() {
    launch 4 ./patterns "$1"
    expect_report "[.rows[] | select(.collective == \"$2\")] | length == 1 and all($3)"
}

mostly_waiting='.wait_seconds > 0.8 * .seconds'
expect_row scan scan "$mostly_waiting and .last_rank == 0"
expect_row bcast bcast "$mostly_waiting and .last_rank == 0"
expect_row uneven alltoallv "$mostly_waiting and .max_seconds > 0.14 and .min_seconds < 0.05"
expect_row mixed ibarrier '.seconds < 0.06'
expect_row halves barrier "$mostly_waiting and .last_rank == 3 and .comm_size == 2"
expect_row joined barrier '.wait_unknown and .wait_seconds == 0'
expect_text 'less any waiting' <(collshim report "$report")
