#!/bin/bash
# Real mpirun and TCP between test hosts: right results, and data enters each host once.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"
[[ $TEST_MPI == openmpi ]] || skip "this test uses Open MPI's placement options"
hosts=$TEST_SOURCE/tests/network/hosts
name=test$$

"$hosts" start "$name" 3 2
trap '"$hosts" stop "$name"; rm -rf "$scratch"' EXIT

run_bench() {
    COLLSHIM_REPORT=$report "$hosts" run "$name" timeout 60 env "LD_PRELOAD=$preload" "$TEST_MPIEXEC" \
        --map-by node -n 5 "$TEST_BUILD/collshim-bench" --batches 1 "$@" </dev/null
    expect_report '.nodes == 3'
}

received_bytes() {
    "$hosts" on "$name" host2 cat /sys/class/net/eth0/statistics/rx_bytes
}

run_bench --calls 5 --collectives all --sizes 8,3000,100K
expect_rerouted bcast reduce allreduce barrier allgather allgatherv alltoall reduce_scatter

# Of the five roots, three are elsewhere. Headers and start-up add far less than a fourth message.
before=$(received_bytes)
run_bench --calls 4 bcast:1M
messages=$((($(received_bytes) - before) >> 20))
((messages == 3)) || fail "$messages MiB entered host2, not 3"
