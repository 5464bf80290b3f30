#!/usr/bin/env bash
# Waiting is told from transfer, whatever runs the call, and without making ranks meet.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

for strategy in native auto; do
    export COLLSHIM_STRATEGY=$strategy
    for call in allreduce bcast iallreduce allreduce_init alltoallw; do
        launch 2 "$late" $call 1 25000 8 >"$output"
        expect_waiting $call 1 8
        if [[ $strategy == native ]]; then
            expect_strategy $call native 8
        elif has_hook || [[ $call != iallreduce && $call != allreduce_init ]]; then
            expect_strategy $call shm 8
        fi
    done
    expect_report '.rows[0].max_bytes == 512'
done

echo "nobody waits for a late root of a reduction"
launch 2 "$late" reduce 1 25000 8 >"$output"
expect_report '.rows[0] | .calls == 8 and .max_seconds < 0.05'

echo "rare delays count, though they are not in the sample"
launch 2 "$late" allreduce 0 300000 20000 10000 >"$output"
expect_report ".rows[0].wait_seconds / $(jq .lost "$output") - 1 | fabs < 0.1"

echo "a slow transfer is not waiting"
launch 2 "$TEST_BUILD/collshim-bench" --calls 10 --batches 2 alltoall:16M >"$output"
expect_report '.rows[0] | .wait_seconds < 0.5 * .seconds'

echo "the job is described"
expect_report "(.library | test(\"Open MPI|MPICH\")) and .hosts == [\"$HOSTNAME\"]
    and .settings.COLLSHIM_STRATEGY == \"auto\" and (.program | endswith(\"collshim-bench\"))"

echo "memory does not grow with the run"
[[ -z $TEST_SANITIZER_RUNTIME ]] || exit 0
for call in allreduce iallreduce; do
    short=$(launch 2 "$late" $call 0 0 20000 | jq .kilobytes)
    long=$(launch 2 "$late" $call 0 0 500000 | jq .kilobytes)
    ((long < short + 1000)) || fail "$call: memory grew from $short to $long KB"
done
