#!/usr/bin/env bash
# /dev/shm as containers and busy nodes have it: small, full or read-only.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

enter_mount_namespace
[[ $TEST_MPI == openmpi ]] || skip "MPICH needs /dev/shm itself"

fill='cat /dev/zero >/dev/shm/filler 2>/dev/null; true'

fresh_shm() {
    mount -t tmpfs -o "$1" tmpfs /dev/shm
}

expect_nothing_left() {
    rm -f /dev/shm/filler
    [[ -z $(ls -A /dev/shm) && $(df --output=used /dev/shm | tail -1) -eq 0 ]] ||
        fail "something is left in /dev/shm: $(ls -lA /dev/shm)"
}

expect_fallback() {
    COLLSHIM_STRATEGY=shm launch 4 ./job
    expect_report 'calls(.strategy == "shm") == 0 and calls(.reason != "") == 15'
    expect_nothing_left
}

# Docker's default, shared with the MPI library.
fresh_shm size=64m
launch 8 ./job work dup work dup work
expect_rerouted bcast allreduce allgather alltoall barrier
expect_nothing_left

# From here on the MPI library's own segments go elsewhere, as it cannot do without them.
export OMPI_MCA_btl_vader_backing_directory=$scratch OMPI_MCA_btl_sm_backing_directory=$scratch

# What the shim took stays usable when others then take the rest.
COLLSHIM_STRATEGY=shm launch 8 ./job "run:$fill" work work
expect_workload shm 2
expect_nothing_left

# While the job runs, the segment has no name, and only its owner could ever have opened it.
# shellcheck disable=SC2016
private='run:test -z "$(ls -A /dev/shm)" &&
    test "$(find /proc/$PPID/map_files -lname "/dev/shm/*" -exec stat -Lc %a {} +)" = 600'
[[ -r /proc/1/map_files ]] || private=${private%% &&*}
status=0
(umask 0 && launch 4 ./job work "$private" work kill) >"$scratch/output" 2>&1 || status=$?
((status == 128 + 9)) || fail "status $status after a rank was killed: $(cat "$scratch/output")"
expect_nothing_left

fresh_shm size=16k
expect_fallback

fresh_shm size=8m
sh -c "$fill"
expect_fallback
sh -c "$fill"
launch 4 ./job
expect_report 'calls(.strategy == "shm") == 0'

fresh_shm ro
expect_fallback

# The space runs out in mid-job, with room left for a new communicator on only some of its ranks.
fresh_shm size=64m
used="run:df --output=used /dev/shm | tail -1 >$scratch/used"
free_some="run:truncate -s -\$((\$(cat $scratch/used) / 2))K /dev/shm/filler"
COLLSHIM_STRATEGY=shm launch 4 ./job "$used" work "run:$fill" "$free_some" dup work dup work
expect_workload shm
expect_report 'calls(.reason != "") == 30'
expect_nothing_left
