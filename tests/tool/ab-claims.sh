#!/bin/bash
# collshim ab claims no more than its runs show.
# shellcheck source=tests/tool/ab-common.sh
. "$TEST_SOURCE/tests/tool/ab-common.sh"

quick=(--warm-up 0 --profiled-runs 0 --metric "$metric")

echo "the bound and the shares leave waiting out"
late='.rows[] |= (.wait_seconds = 0.9 * .seconds)'
# Each run takes at least 0.05 s, so the share is at most 0.011 / 0.05.
REPORT_FILTER=".rows[].seconds *= 100 | $late" \
    ab 0 --runs 1 --warm-up 0 -- sh -c 'sleep 0.05; pretend-app'
expect_json ab.json '.variants[0] | .collective_seconds == 0.11 and .wait_seconds == 0.099
    and .collective_share > 0 and .collective_share <= 0.22'
expect_json ab.json '.max_speedup * (1 - .variants[0].collective_share) - 1 | fabs < 1e-6'
expect_json ab.json '.variants[1].collectives[0] |
    [.saved_seconds, .wait_seconds, .saved_busy_seconds] == [0.05, 0.045, 0.005]'
expect_text '^off .* 11\.0 ms +99\.0 ms +0%' "$out"
expect_text 'allreduce +<= 4K +90 +10\.0 ms +5\.00 ms +5\.00 ms' "$out"
expect_text "of off's wall time, waiting left out, .* at most 1\." "$out"
expect_no_text 'include' "$out"

echo "one run gives no verdict"
expect_verdicts baseline,none
expect_json ab.json '.variants[1] | .no_verdict_reason == "too few runs" and .low == null'
expect_text '^auto .* no verdict$' "$out"

echo "a report of the first release counts waiting in, and that is said; in a folder with a %"
mkdir '5%%'
(
    cd '5%%' || exit
    ab 0 --runs 1 --warm-up 0 -- pretend-app
    expect_json ab.json '.max_speedup > 1 and .variants[0].wait_seconds == null'
    expect_text "wall time, waiting included" "$out"
)

echo "a gain above the bound is explained"
# shellcheck disable=SC2016 # the job expands it
ab 0 --runs 4 --warm-up 0 -- sh -c '[ "$LD_PRELOAD" ] || sleep 0.1; pretend-app'
expect_json ab.json '(.variants[1].low > .max_speedup) == any(.notes[]; test("more than the bound"))'

echo "a metric has a clock of its own, so there is no bound and no share"
REPORT_FILTER=$late ab 0 --runs 3 --metric "$metric" -- pretend-app
expect_verdicts baseline,faster
expect_json ab.json '.max_speedup == null and all(.variants[]; .collective_share == null)'
expect_no_text 'at most|Collectives take' "$out"
expect_text 'set no bound' "$out"

echo "a partial report is not taken for a whole one"
REPORT_FILTER='.partial = true | .rows[].wait_seconds = null' ab 0 --runs 1 -- pretend-app
expect_json ab.json '.max_speedup == null and all(.variants[]; .collective_seconds == null)'
expect_text '^off: partial reports are left out' "$out"
[[ $(grep -c '^collshim: warning: auto: the report is partial' "$out") == 1 ]] ||
    fail "there is not one warning"

echo "stalls that reverse the total give no verdict, for a time or a rate, on either side"
stalls='milliseconds == 500 && run == 4 ? 11000 : milliseconds + run'
STEP=$stalls ab 0 --runs 7 "${quick[@]}" -- pretend-app
expect_verdicts baseline,none
expect_json ab.json '.variants[1] | .no_verdict_reason == "stalls" and .low > 1.9
    and (.total_speedup - 7028 / 14024 | fabs < 1e-6)'
expect_text '^auto: its speed-up is usually 1\.99x, but 0\.50x over all runs' "$out"
expect_no_text 'faster|as fast' "$out"
STEP="10000000 / ($stalls)" ab 0 --runs 7 "${quick[@]}" --higher-is-better -- pretend-app
expect_verdicts baseline,none
expect_json ab.json '.variants[1].total_speedup - 0.501 | fabs < 0.001'
STEP=$stalls ab 0 --runs 7 "${quick[@]}" auto off -- pretend-app
expect_verdicts baseline,none

echo "a stall that leaves a gain is only noted"
STEP=${stalls/11000/2000} ab 0 --runs 7 "${quick[@]}" -- pretend-app
expect_verdicts baseline,faster
expect_text 'usually 1\.99x, but 1\.40x over all runs' "$out"

echo "a metric that never varies, or only by its last step, gives no verdict"
for step in 'milliseconds / 500' 1 'milliseconds == 500 ? 1 + (run > 5) : 2'; do
    STEP=$step ab 0 --runs 7 "${quick[@]}" -- pretend-app
    expect_verdicts baseline,none
    expect_json ab.json '.variants[1] | .no_verdict_reason == "coarse metric" and .low == null'
    expect_text '^auto: no verdict, since the metric is too coarse' "$out"
done
STEP='milliseconds == 500 ? 500 + run : 1000' ab 0 --runs 4 "${quick[@]}" -- pretend-app
expect_verdicts baseline,faster
