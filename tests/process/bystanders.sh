#!/usr/bin/env bash
# LD_PRELOAD also reaches shells, launchers and every other program. They must notice nothing.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

export COLLSHIM_BCAST=no-such-strategy COLLSHIM_VERBOSE=1 COLLSHIM_REPORT=$report

script='env | grep -v ^LD_PRELOAD= | sort; ls /proc/self/fd
        grep -E "^(Sig[BIC]|Threads)" /proc/self/status; echo error >&2; exit 7'
observe() {
    sh -c "$script" 2>&1 || echo "status $?"
}
observe >"$scratch/without"
LD_PRELOAD=$preload observe >"$scratch/with"
diff "$scratch/without" "$scratch/with" || fail "a shell behaves differently"

# shellcheck disable=SC2016
(trap '' HUP && LD_PRELOAD=$preload env sh -c 'kill -HUP $$') || fail "nohup has no effect"

LD_PRELOAD=$preload launch_plain 2 echo hello >"$scratch/output" 2>&1
diff <(printf 'hello\nhello\n') "$scratch/output" || fail "the launcher behaves differently"
[[ ! -e $report ]] || fail "a program without MPI wrote a report"

# The plain command, with the shim in the launcher too, and the same program with no launcher.
unset COLLSHIM_BCAST COLLSHIM_VERBOSE
LD_PRELOAD=$preload launch_plain 2 ./job >"$scratch/output" 2>&1
[[ ! -s $scratch/output ]] || fail "the shim is not silent: $(cat "$scratch/output")"
expect_rerouted bcast allreduce allgather alltoall barrier
LD_PRELOAD=$preload ./job
expect_report '.ranks == 1'
