# shellcheck shell=bash
# What the test scripts share. Register a script with collshim_add_test, and begin it with
#
#     # shellcheck source=tests/lib.sh
#     . "$TEST_SOURCE/tests/lib.sh"
#
# CMake sets TEST_SOURCE and TEST_BUILD (the top folders), TEST_MPI (openmpi or mpich),
# TEST_MPIEXEC and TEST_SANITIZER_RUNTIME. Settings for one launch go in front of it:
#
#     COLLSHIM_BCAST=ring launch 4 ./program
#     expect_strategy bcast ring
set -euo pipefail

# The caller's own settings would change what the tests see.
unset "${!COLLSHIM_@}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
report=$scratch/report.json
shim=${TEST_SHIM:-$TEST_BUILD/libcollshim.so}
preload=${TEST_SANITIZER_RUNTIME:+$TEST_SANITIZER_RUNTIME:}$shim

# Any number of ranks, as any user, on loopback only. Naming ob1 also saves probing for fabrics.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx
export OMPI_MCA_oob_tcp_if_include=lo
export UCX_TLS=sm,self HYDRA_IFACE=lo
# Open MPI otherwise waits a second between the signals that end a failed job.
export OMPI_MCA_odls_base_sigkill_timeout=0
# The MPI libraries leak by design.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*"
    exit 77
}

# require COMMAND...: skips the test unless all are installed.
require() {
    local name
    for name; do
        command -v "$name" >/dev/null || skip "$name is not installed"
    done
}

# wrapper NAME: the path of mpicxx, mpifort and so on, of the MPI under test.
wrapper() {
    echo "${TEST_MPIEXEC%mpiexec*}$1${TEST_MPIEXEC##*mpiexec}"
}

# Whether the library lets the shim advance calls in the background.
has_hook() {
    [[ $TEST_MPI == openmpi ]] || "$TEST_MPIEXEC" --version | grep -Eq 'Version: +[5-9]'
}

# There the nonblocking and persistent v- and w-forms stay native.
is_open_mpi_5() {
    [[ -e $TEST_BUILD/libcollshim-openmpi5.so ]]
}

# launch_plain RANKS PROGRAM...: without the shim. A hang ends after LAUNCH_SECONDS, with status 124.
launch_plain() {
    timeout -k 5 "${LAUNCH_SECONDS:-60}" "$TEST_MPIEXEC" -n "$@" </dev/null
}

# launch RANKS PROGRAM...: with the shim, and after it the libraries in ALSO_PRELOAD, in the ranks
# only. The report goes to $report unless COLLSHIM_REPORT is set.
launch() {
    local ranks=$1
    shift
    rm -f "$report"
    echo "launch: $(env | grep ^COLLSHIM_ | tr '\n' ' ')-n $ranks $*" >&2
    COLLSHIM_REPORT=${COLLSHIM_REPORT-$report} \
        launch_plain "$ranks" env "LD_PRELOAD=$preload${ALSO_PRELOAD:+:$ALSO_PRELOAD}" "$@"
}

# expect_failure PATTERN COMMAND...: the command must fail, not hang, and print exactly one line
# that starts "collshim:", which must match the extended regular expression.
expect_failure() {
    local pattern=$1 status=0 output=$scratch/failure.txt
    shift
    "$@" >"$output" 2>&1 || status=$?
    if ((status == 0 || status == 124)) || [[ $(grep -ac ^collshim: "$output") != 1 ]] ||
        ! grep -a ^collshim: "$output" | grep -Eq -- "$pattern"; then
        cat "$output" >&2
        fail "expected a failure with one message matching '$pattern'; the status was $status"
    fi
}

# expect_text PATTERN FILE: some line must match the extended regular expression.
expect_text() {
    grep -aEq -- "$1" "$2" || {
        cat "$2" >&2
        fail "no line matches '$1'"
    }
}

# expect_report FILTER: the jq filter must be true of the last launch's report. It may use
# calls(CONDITION), the sum of calls over the rows that meet the condition.
expect_report() {
    [[ -s $report ]] || fail "the shim wrote no report"
    jq -e "def calls(f): [.rows[] | select(f) | .calls] | add // 0; $1" "$report" >/dev/null || {
        jq -r '.rows[] | map(tostring) | join("\t")' "$report" >&2
        fail "the report does not satisfy: $1"
    }
}

# expect_strategy COLLECTIVE STRATEGY [CALLS]: the strategy ran exactly CALLS calls, or else some.
expect_strategy() {
    local test='> 0'
    [[ -z ${3-} ]] || test="== $3"
    expect_report "calls(.collective == \"$1\" and .strategy == \"$2\") $test"
}

# expect_rerouted COLLECTIVE...: for each, some calls ran by a strategy other than native.
expect_rerouted() {
    local collective
    for collective; do
        expect_report "calls(.collective == \"$collective\" and .strategy != \"native\") > 0"
    done
}
