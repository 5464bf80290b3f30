# shellcheck shell=bash
# What the tests of this folder share, on top of tests/lib.sh.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

# expect_workload STRATEGY [RUNS]: the strategy ran every call of that many runs of the workload.
expect_workload() {
    local collective
    for collective in bcast allreduce allgather alltoall barrier; do
        expect_strategy $collective "$1" $((3 * ${2:-1}))
    done
}

# Runs the calling script again as root of a mount namespace, whose mounts vanish with it.
enter_mount_namespace() {
    [[ -z ${TEST_IN_NAMESPACE-} ]] || return 0
    local unshare=(unshare --mount)
    ((EUID == 0)) || unshare+=(--map-root-user)
    "${unshare[@]}" true || skip "this user may not make a mount namespace"
    TEST_IN_NAMESPACE=1 "${unshare[@]}" bash "$0"
    exit
}
