#!/bin/bash
# collshim ab, on a job that claims known times.
# shellcheck source=tests/tool/ab-common.sh
. "$TEST_SOURCE/tests/tool/ab-common.sh"

echo "verdicts, intervals and the breakdown"
ab 0 --metric "$metric" --check energy off auto ring shm -- pretend-app
expect_verdicts "baseline,faster,slower,no difference"
expect_json ab.json '.variants[1] | .low <= 2 and 2 <= .high and .high - .low < 0.1'
expect_json ab.json '.variants[2] | .low <= 0.25 and 0.25 <= .high and .median_seconds > 0'
expect_json ab.json '.variants[1] | .collective_seconds == 0.0006 and .rerouted_share == 0.75'
expect_json ab.json '.variants[1].collectives[0] == {collective: "allreduce", max_bytes: 4096,
    strategy: "shm", calls: 90, seconds: 0.0005, saved_seconds: 0.0005, wait_seconds: null,
    saved_busy_seconds: 0.0005}'
expect_json ab.json '.format == 1 and .interrupted == false'
expect_text '^auto .* 2\.00x .* faster$' "$out"
expect_text 'allreduce +<= 4K +90 +1\.00 ms +500 us +500 us +shm' "$out"
expect_text '^shm: some allreduce calls fell back to native: several nodes' "$out"
expect_files ab.json

echo "the warm-up is left out, timed runs carry no profiler, and rounds are shuffled"
expect_json ab.json '[.variants[0].runs[].metric] | length == 19 and max <= 1020'
tail -n +5 "$RUN_LOG" | grep -v profiled | xargs -n 4 >"$scratch/rounds"
[[ $(grep off "$scratch/rounds" | grep auto | grep ring | grep -c shm) == 19 ]] ||
    fail "there are not 19 unprofiled rounds of all variants"
(($(sort -u "$scratch/rounds" | wc -l) > 4)) || fail "the rounds are not shuffled"
expect_no_text '^off profiled' "$RUN_LOG"

echo "the default variants; a rate; a lone variant"
ab 0 --runs 4 --metric 'step time:' --higher-is-better -- pretend-app
expect_json ab.json '[.variants[].name] == ["off", "auto"]'
expect_verdicts baseline,slower
ab 0 --runs 2 --metric 't=(.*)' ring -- echo t=1.5D+02
expect_json ab.json '[.variants[] | .name, .median_metric] == ["off", 150, "ring", 150]'
expect_text 'ring: nothing was intercepted' "$out"

echo "each kind of variant gets its own settings, and none of ours that would hide them"
echo 'bcast ring' >site.rules
LD_PRELOAD="$shim libjansson.so.4" COLLSHIM_BCAST=flat COLLSHIM_NODE_MAP=block:2 \
    ab 0 --runs 1 --warm-up 0 --profiled-runs 0 off site.rules \
    'COLLSHIM_BCAST=tree degree=3 COLLSHIM_REPRODUCIBLE=1' -- \
    sh -c 'env | grep -e ^COLLSHIM_ -e ^LD_PRELOAD | sort | paste -s >>seen'
both="LD_PRELOAD=libjansson.so.4:$(realpath "$shim")"
diff <(sort seen) <(sort <<END
COLLSHIM_NODE_MAP=block:2	LD_PRELOAD=libjansson.so.4
COLLSHIM_NODE_MAP=block:2	COLLSHIM_RULES=$(pwd -P)/site.rules	$both
COLLSHIM_BCAST=tree degree=3	COLLSHIM_NODE_MAP=block:2	COLLSHIM_REPRODUCIBLE=1	$both
END
)
expect_text 'ignoring COLLSHIM_BCAST' "$out"

echo "a file on standard input reaches every run"
{ ab 0 --runs 2 --check ring -- cat; read -r line; } <site.rules
[[ $line == 'bcast ring' ]] || fail "our own standard input has moved"

echo "a strategy is not taken for a file"
touch ring
ab 0 --runs 1 ring 'ring segment=1.5K' -- printenv COLLSHIM_STRATEGY
rm seen site.rules ring

echo "a crash fails its variant alone, and its output is kept"
ab 1 --runs 4 --metric "$metric" off tree auto -- pretend-app tree 4 'echo last words; kill -KILL $$'
expect_verdicts baseline,failed,faster
expect_json ab.json '.variants[1] | (.failure | test("signal 9")) and (.runs | length) == 1'
expect_text 'last words' "$(jq -r '.variants[1].output_file' ab.json)"
ab 1 -- false
expect_verdicts failed,failed

echo "a time-out ends the whole job"
hang='sleep 100 & echo $! >sleeper; wait'
ab 1 --runs 2 --timeout 2 off tree -- pretend-app tree 1 "$hang"
expect_json ab.json '.variants[1] | .verdict == "failed" and (.failure | test("timed out"))'
await has_ended "$(cat sleeper)"
rm sleeper

echo "other output fails --check, and a pattern that finds nothing stops at once"
ab 1 --runs 2 --check energy off tree -- pretend-app tree 2 'echo rank 0: energy -15.84; exit'
expect_verdicts baseline,failed
expect_text "found 'rank 0: energy -15.84' where .* 'rank 0: energy -15.85'" "$out"
for option in --check --metric; do
    ab 1 "$option" absent -- pretend-app
    expect_text "off failed: $option.* matched no" "$out"
    [[ $(wc -l <"$RUN_LOG") == 1 ]] || fail "more runs followed a useless $option"
done

echo "Ctrl-C keeps the finished runs"
rm "$RUN_LOG" collshim-failed-*
collshim ab --json ab.json --html ab.html --profiled-runs 0 --metric "$metric" -- \
    pretend-app auto 7 "$hang" >"$out" 2>&1 &
await test -s sleeper
stop_with INT $! 130
await has_ended "$(cat sleeper)"
expect_verdicts baseline,faster
expect_json ab.json '.interrupted and (.variants[1].runs | length) == 5'
expect_files "ab.html ab.json sleeper"

echo "a terminal gets a bar with the time left"
script -qec 'collshim ab --runs 2 -- true' /dev/null >"$out" </dev/null
expect_text '\[#+ *\] round 2 of 2, 0:[0-9]{2} left' "$out"
