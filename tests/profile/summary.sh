#!/usr/bin/env bash
# collshim report: its order, its arithmetic and its advice.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

old=$TEST_SOURCE/tests/profile/first-release.json

# show FILTER [OPTION...]: the summary of the old report, as the jq filter changes it.
show() {
    jq "$1" "$old" >"$report"
    collshim report "$report" "${@:2}" >"$output"
}

collshim report "$old" --html "$scratch/page.html" >"$output"
[[ $(awk 'NR >= 3 && NR <= 5 { print $1, $8 }' "$output" | xargs) == "allreduce 20.0% comm_split 10.0% bcast 5.0%" ]] ||
    fail "the rows are out of order: $(<"$output")"
expect_text 'took 35% of the run, waiting included' "$output"
expect_text 'at most 25% of the run, less any waiting' "$output"
expect_text 'allreduce: shm cannot span several nodes' "$output"

show '.last_rank = 3 | .last_share = 0.9 | .rows[] |= (.wait_seconds = .seconds * 0.996)'
expect_text '35% waiting for late ranks, 0% transfer' "$output"
expect_text 'less than 1% of the run' "$output"
expect_text '90% of the waiting is for rank 3' "$output"
! grep 'collshim ab' "$output" || fail "it holds out hope"

show '.rows[] |= (.wait_seconds = 0) | .rows[1].strategy = "ring" | .races = [{collective: "allreduce",
    comm_size: 4, max_bytes: 8, speedup: 1.5, other_bits_speedup: 2}]' --top 1
expect_text 'allreduce +ring .* 1.50x$' "$output"
expect_text 'at most 25% of the run: a speed-up of 1.33x' "$output"
expect_text 'and 2 more, with 15.0% of the run' "$output"
expect_text 'COLLSHIM_ADAPT=all would save about 10%' "$output"

show '.rows = [] | .seconds = 0'
expect_text 'less than 1%' "$output"

show '.rows = [.rows[0] + (range(20000) | {max_bytes: ., seconds: (. / 1e8)})]'
(($(wc -l <"$output") <= 24)) || fail "that is more than a screen"

show '.rows[1] += {collective: "a\u001b[2J", reason: "b\u001b[2J"}'
! grep $'\e' "$output" || fail "a control character reached the terminal"

expect_failure 'row 1: .*calls' show 'del(.rows[0].calls)'
expect_failure 'sites are not a list' show '.sites = 1'
expect_failure 'is the report itself' collshim report "$report" --html "$report"
expect_failure 'name a report' collshim report

echo "the library prints the same table, and run gives both"
layout() {
    grep -vE 'late(\.c:|\+0x)' | sed -E 's/[0-9.]+( [mun]?s|%|x)?|-/N/g; s/ +/ /g' | sed -n 1,5p
}
COLLSHIM_REPORT=1 launch 2 "$late" allreduce 1 20000 5 2>&1 >/dev/null | grep -v ^launch: >"$output"
expect_text 'waiting is for rank 1' "$output"
LD_PRELOAD=$TEST_SANITIZER_RUNTIME collshim run --summary --report "$report" -- \
    "$TEST_MPIEXEC" -n 2 "$late" allreduce 1 20000 5 2>"$scratch/both" </dev/null
expect_strategy allreduce shm 5
diff <(layout <"$output") <(layout <"$scratch/both") || fail "the tables differ"
diff <(layout <"$output") <(collshim report "$report" | layout) || fail "the tool's table differs"
