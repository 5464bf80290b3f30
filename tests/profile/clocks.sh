#!/usr/bin/env bash
# Waiting is measured on test hosts whose clocks are hours apart.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

[[ $TEST_MPI == openmpi ]] || skip "the test hosts are set up for Open MPI"
unshare --time true || skip "this user may not make a time namespace"
hosts=$TEST_SOURCE/tests/network/hosts
set=clocks$$
trap '"$hosts" stop "$set"; rm -rf "$scratch"' EXIT
"$hosts" start "$set" 3 1 unlimited
unset OMPI_MCA_btl OMPI_MCA_oob_tcp_if_include

for call in allreduce bcast; do
    # shellcheck disable=SC2016 # each rank expands it
    COLLSHIM_REPORT=$report LD_PRELOAD=$preload "$hosts" run "$set" timeout 60 "$TEST_MPIEXEC" -n 3 \
        sh -c 'exec unshare --time --monotonic $((OMPI_COMM_WORLD_RANK % 2 * 9000 + OMPI_COMM_WORLD_RANK)) "$@"' \
        sh "$late" $call 2 50000 8 >"$output" </dev/null
    expect_waiting $call 2 8
    expect_report '.hosts == ["host1", "host2", "host3"]'
done
