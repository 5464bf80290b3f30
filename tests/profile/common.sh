# shellcheck shell=bash
# What the tests of this folder share, on top of tests/lib.sh.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

# shellcheck disable=SC2034
late=$TEST_BUILD/tests/profile/late
output=$scratch/output
export COLLSHIM_ADAPT=0

collshim() {
    "$TEST_BUILD/collshim" "$@"
}

# expect_waiting CALL RANK CALLS: the report agrees with what the late rank wrote to $output.
expect_waiting() {
    local lost
    lost=$(jq .lost "$output")
    expect_report "[.rows[] | select(.collective == \"$1\")] | length == 1 and all(.calls == $3
        and (.wait_seconds / $lost - 1 | fabs < 0.1) and .wait_seconds <= .seconds
        and .min_seconds < $lost / 2 and .max_seconds > $lost and .last_rank == $2)"
    expect_report ".last_rank == $2 and .last_share > 0.8 and .partial != true"
}
