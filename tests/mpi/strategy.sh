#!/bin/bash
# strategy.sh NAME: a named strategy gives right answers, and runs every call that it serves.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

strategy=$1
parameters=""
case $strategy in
shm) served=$everything ;;
flat) served="$trees $rooted" ;;
tree | node-tree | node-tree-ring | topo-tree) served=$trees parameters="degree=3" ;;
dimension-ordered) served=$trees parameters="radix=2" ;;
double-tree) served=$trees ;;
ring) served="$trees $allgathers $reduce_scatters scan exscan" ;;
node-ring) served="$trees $allgathers $reduce_scatters" ;;
hypercube) served="$trees $allgathers scan exscan" ;;
node-hypercube | rectangle) served="$trees $allgathers" ;;
radix-k | node-radix-k) served="$trees $allgathers $reduce_scatters" parameters="radix=3x2" ;;
merge | node-doubling) served=allreduce parameters="radix=4x3" ;;
halving | node-halving) served="bcast allreduce" ;;
bruck) served="$allgathers barrier alltoall" parameters="degree=2" ;;
node-bruck) served="$allgathers barrier" parameters="degree=3" ;;
pairwise) served="alltoall alltoallv alltoallw" ;;
bundled) served="alltoall alltoallv alltoallw $rooted" ;;
node-pairwise) served=alltoall ;;
*) fail "say here which collectives '$strategy' serves" ;;
esac
export TEST_COLLECTIVES=$served

sweep() {
    topics "$@" sweep barrier_waits
    expect_all "$strategy" "$served"
}

count=$(ranks 12 3)
if [[ $strategy == shm ]]; then
    COLLSHIM_STRATEGY=shm sweep "$count"
    COLLSHIM_STRATEGY="shm algorithm=sliced; shm algorithm=tree; shm algorithm=chain" sweep "$count"
elif [[ $strategy == bundled ]]; then
    COLLSHIM_STRATEGY=bundled COLLSHIM_NODE_MAP=$(uneven "$count") sweep "$count"
    COLLSHIM_STRATEGY=bundled COLLSHIM_NODE_MAP=cyclic:2 COLLSHIM_SHM_LIMIT=0 sweep "$(ranks 5 3)"
else
    COLLSHIM_STRATEGY="$strategy $parameters segment=4K" COLLSHIM_NODE_MAP=$(uneven "$count") \
        sweep "$count"
fi
[[ $TEST_MPI == mpich || -n $TEST_SANITIZER_RUNTIME ]] || COLLSHIM_STRATEGY=$strategy sweep 6
