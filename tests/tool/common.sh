# shellcheck shell=bash
# What the tests of the collshim command share. Each runs in an empty folder.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

require jq
PATH=$TEST_BUILD:$TEST_SOURCE/tests/tool:$PATH
mkdir "$scratch/work"
cd "$scratch/work" || exit
out=$scratch/out.txt
# The tool preloads the library alone, without a sanitizer's runtime in front.
ASAN_OPTIONS+=:verify_asan_link_order=0

# expect_status STATUS COMMAND...: both of its streams go to $out.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >"$out" 2>&1 || status=$?
    ((status == wanted)) || {
        cat "$out" >&2
        fail "status $status, not $wanted, from: $*"
    }
}

expect_no_text() {
    ! grep -E -- "$1" "$2" || fail "a line matches '$1'"
}

# expect_json FILE FILTER
expect_json() {
    jq -e "$2" "$1" >/dev/null || {
        cat "$1" >&2
        fail "$1 does not satisfy: $2"
    }
}

# expect_files "NAME...": the folder holds these and nothing else, hidden or half-written.
expect_files() {
    [[ $(ls -A) == "${1// /$'\n'}" ]] || fail "expected the files '$1', found: $(ls -A)"
}

# await COMMAND...: until it succeeds.
await() {
    for _ in {1..1000}; do
        "$@" && return
        sleep 0.02
    done
    fail "gave up waiting for: $*"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# stop_with SIGNAL PID STATUS: a job of this shell must answer the signal with that status.
stop_with() {
    local status=0
    kill "-$1" "$2"
    wait "$2" || status=$?
    ((status == $3)) || fail "status $status, not $3, after SIG$1"
}
