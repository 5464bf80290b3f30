# shellcheck shell=bash
# What the scripts of this folder share, on top of tests/lib.sh.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

program=$TEST_BUILD/tests/mpi/mpi-topics
output=$scratch/output.txt

trees="bcast reduce allreduce barrier"
allgathers="allgather allgatherv"
rooted="gather gatherv scatter scatterv"
reduce_scatters="reduce_scatter reduce_scatter_block"
# shellcheck disable=SC2034
everything="$trees $allgathers alltoall alltoallv alltoallw $rooted $reduce_scatters scan exscan"
# shellcheck disable=SC2034
neighborhoods=$(echo neighbor_{allgather,allgatherv,alltoall,alltoallv,alltoallw})

# Rules that leave no call to the library, on any placement.
never_native="shm; node-ring segment=8K; hypercube; radix-k; pairwise; flat"

# Calls that stay native must be right too, and Open MPI's tuned algorithms hang when ranks
# describe the same data with different types.
export OMPI_MCA_coll=^tuned,han

# Most scripts check which strategy ran, and a race could pick any.
export COLLSHIM_ADAPT=0

# ranks OPEN_MPI MPICH: MPICH never yields, so it crawls with more ranks than cores.
ranks() {
    if [[ $TEST_MPI == openmpi ]]; then echo "$1"; else echo "$2"; fi
}

needs_many_ranks() {
    [[ $TEST_MPI == openmpi ]] || skip "MPICH crawls with this many ranks"
}

# uneven RANKS: pretend nodes of unequal sizes, with their ranks scattered.
uneven() {
    cut -d, -f"1-$1" <<<0,1,0,2,1,0,3,3,0,4,1,3
}

# topics RANKS TOPIC...
topics() {
    launch "$1" "$program" "${@:2}" >"$output"
}

# expect_all STRATEGY COLLECTIVES: every call that the program counted ran by the strategy, and no
# others did. "rerouted" stands for any strategy but native.
expect_all() {
    local collective calls test="== \"$1\"" filter=true
    [[ $1 != rerouted ]] || test='!= "native"'
    for collective in $(served "$2"); do
        calls=$(sed -n "s/^calls $collective //p" "$output")
        ((calls > 0)) || fail "the program made no $collective"
        filter+=" and calls(.collective == \"$collective\" and .strategy $test) == $calls"
    done
    expect_report "$filter"
}

# expect_no_native COLLECTIVES
expect_no_native() {
    local collective filter=true
    for collective in $(served "$1"); do
        filter+=" and calls(.collective == \"$collective\") > 0"
        filter+=" and calls(.collective == \"$collective\" and .comm_size > 1"
        filter+=" and .strategy == \"native\") == 0"
    done
    expect_report "$filter"
}

# on_placement NAME RANKS: exports the settings that several scripts run their topics under.
on_placement() {
    local map
    map=$(uneven "$2")
    case $1 in
    auto) unset COLLSHIM_ADAPT ;;
    auto-nodes) export COLLSHIM_NODE_MAP=$map COLLSHIM_ADAPT=all ;;
    shm) export COLLSHIM_STRATEGY="shm; radix-k; ring" COLLSHIM_SINGLE_COPY=1 ;;
    nodes) export COLLSHIM_NODE_MAP=$map COLLSHIM_STRATEGY=$never_native ;;
    torus)
        export COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=3x$(($2 / 3))
        export COLLSHIM_STRATEGY="rectangle segment=8K; $never_native"
        ;;
    *) fail "there is no placement '$1'" ;;
    esac
    placement=$1
}

# expect_work COLLECTIVES: the shim ran all of them, unless the placement lets it choose.
expect_work() {
    if [[ $placement == auto* ]]; then
        expect_report 'calls(.strategy != "native") > 0'
    else
        expect_no_native "$1"
    fi
}

# Puts kernel_mock.c behind the shim, and keeps the library from using process_vm_readv.
use_kernel_mock() {
    export ALSO_PRELOAD=$TEST_BUILD/tests/mpi/libkernel-mock.so
    export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma UCX_TLS=posix,self
    export MPIR_CVAR_CH4_CMA_ENABLE=0
}

# Skips the rest of a test where Yama lets no process read its sibling's memory.
require_single_copy() {
    local scope=/proc/sys/kernel/yama/ptrace_scope
    [[ ! -r $scope || $(<$scope) == 0 ]] || skip "this kernel forbids one-copy transfers"
}

# served NAMES: without the nonblocking and persistent ones that stay native under this library.
served() {
    local names=$1
    ! is_open_mpi_5 || names=$(sed -E 's/\b(i[a-z_]+[vw]|[a-z_]+[vw]_init|ireduce_scatter|reduce_scatter_init)\b//g' <<<"$1")
    echo "$names"
}
