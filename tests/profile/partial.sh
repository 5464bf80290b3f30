#!/usr/bin/env bash
# A job that is ended from outside leaves a valid report, and its signals are its own.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

# With job control, a command in the background does not ignore SIGINT.
set -m
for signal in INT TERM; do
    rm -f "$report"
    COLLSHIM_REPORT=$report "$TEST_MPIEXEC" -n 2 env "LD_PRELOAD=$preload" "$late" allreduce 1 1000 30000 </dev/null &
    for _ in {1..300}; do
        ! jq -e '.rows[0].calls > 100' "$report" &>/dev/null || break
        sleep 0.1
    done
    kill -$signal $!
    wait $! || true
    expect_report '.partial and .ranks == 2 and .seconds > 0.1 and (.rows[0]
        | .calls > 100 and .calls < 30000 and .seconds > 0.05 and .wait_seconds == null)'
    expect_text 'Partial' <(collshim report "$report")
done
set +m

echo "the thread that saves it blocks every signal, and no handler is added"
[[ -z $TEST_SANITIZER_RUNTIME ]] || exit 0
# shellcheck disable=SC2016 # the job expands it
signals=("$TEST_BUILD/tests/process/job" 'run:grep -hE "^Sig(Ign|Cgt)" /proc/$PPID/status'
    'run:grep -h ^SigBlk /proc/$PPID/task/*/status')
diff <(launch_plain 1 "${signals[@]}") <(launch 1 "${signals[@]}") >"$output" || true
[[ $(grep '^[<>]' "$output") == $'> SigBlk:\tfffffffe7ffbfeff' ]] || fail "$(<"$output")"
