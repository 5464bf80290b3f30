# shellcheck shell=bash
# One installed prefix, and one LD_PRELOAD around every launcher. The first argument is the prefix.
TEST_SOURCE=$(realpath "$(dirname "$0")/../..")
TEST_BUILD=
TEST_SANITIZER_RUNTIME=
prefix=$(realpath "$1")
TEST_SHIM=$(realpath "$(find "$prefix" -name libcollshim.so)")
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

# reroutes NAME PROGRAM...: under TEST_MPIEXEC, whose library's name must match NAME.
reroutes() {
    rm -f "$report"
    COLLSHIM_REPORT=$report LD_PRELOAD=$shim launch_plain 4 "${@:2}" >/dev/null
    expect_rerouted bcast allreduce
    expect_report ".library | test(\"$1\")"
    echo "$(jq -r .library "$report"): rerouted ${*:2}"
}

# build_job COMPILER
build_job() {
    "$1" -D_GNU_SOURCE -I"$TEST_SOURCE" -o "$scratch/c" "$TEST_SOURCE"/tests/process/{job,workload}.c
}
