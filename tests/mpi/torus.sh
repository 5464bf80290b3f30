#!/bin/bash
# torus.sh STRATEGY: pretend tori and meshes, whole, with holes, and cut into sub-boxes.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

needs_many_ranks
export COLLSHIM_STRATEGY="$1 segment=1K" TEST_COLLECTIVES=$trees
[[ $1 != rectangle ]] || TEST_COLLECTIVES+=" $allgathers"

check() {
    topics 12 boxes "${@:2}"
    expect_all "$1" "$TEST_COLLECTIVES"
}

COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=3x4 check "$1" sweep
COLLSHIM_NODE_MAP=cyclic:6 COLLSHIM_TORUS=3x1x2 COLLSHIM_WRAP=0,1,0 check "$1" brief

# Part of a larger machine: the box wraps around two axes, and has holes.
cat >"$scratch/holes" <<'END'
torus 8x4x3
node0 7 0 0
node1 0 0 0
node2 1 3 0
node3 7 3 1
node4 0 1 2
END
COLLSHIM_NODE_MAP=$(uneven 12) COLLSHIM_TOPOLOGY=$scratch/holes check "$1" brief

if [[ $1 == topo-tree ]]; then
    printf 'node%s\n' "0 top.left" "1 top.right" "2 top.left" "3 top.far" "4 top.right" >"$scratch/tree"
    COLLSHIM_NODE_MAP=$(uneven 12) COLLSHIM_TOPOLOGY=$scratch/tree check "$1" brief
fi
