#!/bin/bash
# How collshim ab reads what a job writes: --tolerance and --output.
# shellcheck disable=SC2016 # the jobs expand their own variables
# shellcheck source=tests/tool/ab-common.sh
. "$TEST_SOURCE/tests/tool/ab-common.sh"

quick=(--runs 1 --warm-up 0 --profiled-runs 0)

# compared STATUS BASELINE_OUTPUT VARIANT_OUTPUT OPTION...
compared() {
    ab "$1" "${quick[@]}" --check . "${@:4}" -- \
        sh -c '[ -z "$COLLSHIM_STRATEGY" ] || shift; printf "%b\n" "$1"' job "$2" "$3"
}

echo "--tolerance lets numbers differ, in any notation, padding and order"
compared 1 'E = -15.85' 'E = -15.850'
compared 0 'E = -15.85' 'E = -15.8501' --tolerance 1e-5
compared 1 'E = -15.85' 'E = -15.8502' --tolerance 1e-5
expect_text "found 'E = -15.8502' where .* had 'E = -15.85'" "$out"
compared 0 'E=1.5D+02 p=.5 0' 'E=150 p=0.50 -0.0' --tolerance 0
compared 0 'E  9.9999\nE 50' 'E 50\nE 10.0001' --tolerance 1e-4
compared 0 '1.0001 a\n1.0002 b' '1.0001 b\n1.0002 a' --tolerance 1e-3

echo "but not the text, a sign, a checksum or the number of lines"
for other in 'F 1 ab1000' 'E -1 ab1000' 'E nan ab1000' 'E 1e999 ab1000' 'E 1 ab1001' 'E 1' \
    'E 1 ab1000\nE 1 ab1000'; do
    compared 1 'E 1 ab1000' "$other" --tolerance 0.1
done
compared 1 'E 1\nE 1' 'E 1' --tolerance 0.1

echo "--output is read with the streams, afresh in each run, even if the job appends"
ab 0 --runs 3 --profiled-runs 0 --output run.log --metric "$metric" --check 'energy|done' -- \
    sh -c 'pretend-app >>run.log; printf "step time: 7 done"'
expect_verdicts baseline,faster
expect_json ab.json '[.variants[].median_metric] == [1010, 505]'
[[ $(grep -c energy run.log) == 2 ]] || fail "the last run's file is not left as it was"

echo "neither the user's file nor another run's is read, and the user's is put back"
echo 'step time: 5' >run.log
ab 1 "${quick[@]}" --output run.log --metric "$metric" -- true
expect_text "off failed: --output: the run did not write 'run.log'" "$out"
ab 1 "${quick[@]}" --output run.log --metric "$metric" -- \
    sh -c '[ "$COLLSHIM_STRATEGY" ] || pretend-app >run.log'
expect_verdicts baseline,failed
[[ $(<run.log) == 'step time: 5' ]] || fail "the user's file has changed"

echo "a link stays a link, and a crashed run's file is kept with its output"
ln -s run.log link.log
ab 1 "${quick[@]}" --output link.log --check . -- sh -c 'echo last words >link.log; exit 3'
expect_text 'last words' "$(jq -r '.variants[0].output_file' ab.json)"
[[ -L link.log && $(<link.log) == 'step time: 5' ]] || fail "the link or its file has changed"
rm link.log

echo "the user's file is back after Ctrl-C"
ab 130 --output run.log --check . -- sh -c 'echo new >run.log; kill -INT $PPID; sleep 100'
[[ $(<run.log) == 'step time: 5' ]] || fail "the user's file has changed"
expect_files "ab.json run.log"
