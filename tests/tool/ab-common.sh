# shellcheck shell=bash
# What the tests of collshim ab share.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

export RUN_LOG=$scratch/runs
# shellcheck disable=SC2034 # the tests use it
metric='step time: (\d+)'

# ab STATUS ARGUMENT...
ab() {
    rm -f "$RUN_LOG" collshim-failed-*
    expect_status "$1" collshim ab --json ab.json "${@:2}"
}

expect_verdicts() {
    expect_json ab.json "[.variants[] | .verdict // \"none\"] | join(\",\") == \"$1\""
}
