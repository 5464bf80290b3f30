#!/bin/bash
# random.sh SEED: drawn calls under drawn rules. Conditions on size and on the number of ranks make
# one launch change strategy from call to call.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

export TEST_SEED=$1 TEST_CALLS
TEST_CALLS=$(ranks 4000 1500)
RANDOM=$1
count=$(ranks $((4 + 2 * ($1 % 3) + $1 % 2)) 2)

strategies=(shm flat "tree degree=1" "tree degree=3" node-tree node-tree-ring dimension-ordered
    topo-tree ring node-ring hypercube node-hypercube rectangle "radix-k radix=2x3" halving
    node-halving bruck node-bruck pairwise node-pairwise double-tree node-radix-k "node-radix-k radix=3"
    "node-merge radix=4" doubling bundled
    "node-radix-k radix=8" "bruck degree=2" "node-bruck degree=3" "dimension-ordered radix=2")
conditions=("bytes<=8" "bytes<=200" "bytes>200" "bytes>4K" "bytes>32K" "bytes<=4K")
segments=("" "segment=1K" "segment=3000" "segment=32K")
rules=""
for _ in {1..30}; do
    rule="${conditions[RANDOM % ${#conditions[@]}]} ranks=$((2 + RANDOM % (count - 1)))"
    rule+=" ${strategies[RANDOM % ${#strategies[@]}]}"
    [[ $rule == *shm || $rule == *bundled ]] || rule+=" ${segments[RANDOM % ${#segments[@]}]}"
    rules+="$rule; "
done

map=$(uneven "$count")
case $(($1 % 4)) in
1) export COLLSHIM_NODE_MAP=$map ;;
2) export COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=$((count / 2))x2 ;;
3) export COLLSHIM_NODE_MAP=block:2 COLLSHIM_SHM_LIMIT=0 ;;
esac
forms=$everything
if has_hook && (($1 % 2)); then
    export TEST_ANY_FORM=1
    forms+=" $(sed -E 's/[a-z_]+/i& &_init/g' <<<"$everything")"
fi
COLLSHIM_STRATEGY=$rules$never_native topics "$count" random
expect_all rerouted "$forms"
expect_report '[.rows[].strategy] | unique | length >= 6'
