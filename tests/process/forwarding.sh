#!/usr/bin/env bash
# `LD_PRELOAD=libcollshim.so mpirun ./app` on test hosts, whose agent clears the environment.
# Every rank is remote, rank 0 included.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

hosts=$TEST_SOURCE/tests/network/hosts set=forwarding$$
"$hosts" start $set 3 2 unlimited
trap '"$hosts" stop $set; rm -rf "$scratch"' EXIT

# The rule holds characters that Open MPI's lists of variables cannot carry.
export COLLSHIM_BCAST='bytes<=1K tree degree=3; ring segment=64K' COLLSHIM_REPORT=$report
export MINE='my own'
# With this, Open MPI 5 would put all ranks on the first host.
unset PRTE_MCA_rmaps_default_mapping_policy

# on_hosts OPTION...: the shim is named as a user would name it, and only the launcher can find it.
on_hosts() {
    rm -f "$report"
    timeout -k 5 60 "$hosts" run $set env LD_LIBRARY_PATH="$TEST_BUILD" \
        LD_PRELOAD="libm.so.6 libcollshim.so" "$TEST_MPIEXEC" "$@" </dev/null
}

# forwards OPTION...: the options ask for MINE, which must arrive along with the shim and the rule.
forwards() {
    # shellcheck disable=SC2016
    on_hosts "$@" -n 6 ./job work 'run:test "$MINE" = "my own"'
    expect_forwarded
}

expect_forwarded() {
    expect_report '.ranks == 6 and .nodes == 3'
    expect_strategy bcast tree 1
    expect_strategy bcast ring 2
}

# In a chain of daemons, each starts the next.
# shellcheck disable=SC2016
OMPI_MCA_routed_radix=1 on_hosts -n 6 ./job work \
    'run:test -z "$MINE" && grep -q libm.so.6: /proc/$PPID/environ'
expect_forwarded

forwards -x MINE
forwards --mca mca_base_env_list MINE
OMPI_MCA_mca_base_env_list=MINE forwards
echo '-x MINE' >"$scratch/tune"
forwards --tune "$scratch/tune"

on_hosts -x COLLSHIM_BCAST=flat -n 6 ./job
expect_strategy bcast flat 3

COLLSHIM_TIMEOUT=1 expect_failure LD_PRELOAD on_hosts -n 4 ./job : -n 2 env -u LD_PRELOAD ./job
