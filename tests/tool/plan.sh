#!/bin/bash
# collshim plan and list, against shapes and costs worked out from the definitions.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

# expect_costs "DEPTH CROSSINGS BUSIEST_LINK" ARGUMENT...
expect_costs() {
    expect_status 0 collshim plan "${@:2}"
    local costs
    costs=$(sed -En 's/^(depth|crossings|busiest link) +([^ ]+).*/\2/p' "$out" | xargs)
    [[ $costs == "$1" ]] || fail "the costs of '${*:2}' are $costs, not $1"
}

expect_costs "2 5 3" tree degree=3 --ranks 6 --root 4
diff <(sed '/^$/,$d' "$out") - <<'END'
4
|-- 5
|   |-- 2
|   `-- 3
|-- 0
`-- 1
END
expect_costs "1 6 6" flat --ranks 8 --nodes 4
expect_costs "3 3 2" node-tree --ranks 8 --node-map cyclic:4
expect_text '-- 5 \(node 1\)' "$out"

echo "a long chain stays narrow and names every rank"
expect_costs "999 999 1" ring --ranks 1000
[[ $(grep -c -- '-- ' "$out") == 999 && $(wc -L <"$out") -le 80 ]]

echo "six lanes on a torus each carry a sixth of a large message"
expect_status 0 collshim plan rectangle --torus 4x4x4 --bytes 6M
expect_text "^busiest link +0.167 x the data, $((1 << 20)) bytes" "$out"
[[ $(grep -c '^lane [0-5]:' "$out") == 6 ]]
expect_costs "6 63 1" dimension-ordered --ranks 64 --torus 4x4x4

echo "an exchange is shown by rounds, and hosts may come from a file"
printf '%s\n' 'torus 4' 'a 0' 'b 1' 'c 2' 'd 3' >hosts.txt
expect_costs "3 12 0.75" ring --collective allgather --topology hosts.txt
expect_text '^1 \(node 1 at 1\):( [<>][02]){2} \|( [<>][02]){2} \|( [<>][02]){2}$' "$out"

echo "every listed strategy with a plan draws every collective that it is listed for"
collshim list >list.txt
expect_text '^  radix-k +segment radix ' list.txt
expect_text '^  COLLSHIM_REDUCE_SCATTER_BLOCK ' list.txt
expect_text '^  COLLSHIM_TORUS ' list.txt
sed -n '2,/^$/p' list.txt | paste - - | grep bcast.reduce.allreduce.barrier | expect_text '^  tree ' -
while IFS=$'\t' read -r heading collectives; do
    read -r strategy _ <<<"$heading"
    for collective in $collectives; do
        status=0
        [[ $strategy != bundled && $collective != neighbor* ]] || status=2
        expect_status $status collshim plan "$strategy" -c "$collective" --ranks 14 --torus 3x2 --root 3
    done
done < <(sed -n '2,/^$/p' list.txt | paste - - | grep -v 'every collective')
collshim list --defaults >defaults.rules
expect_status 0 collshim run --rules defaults.rules -- true

echo "shared memory relays from cache to cache, and rules name its algorithms and thresholds"
expect_text '^  sliced ' list.txt
expect_status 0 collshim plan 'bytes<1K shm algorithm=flat; shm algorithm=tree' -c bcast --ranks 8 --nodes 1 \
    --machine 'pack:2 l3:2 core:2 pu:1'
diff <(sed '/^$/,$d' "$out") - <<'END'
0
|-- 4
|   |-- 6
|   |   `-- 7
|   `-- 5
|-- 2
|   `-- 3
`-- 1
END
expect_status 0 collshim plan auto -c allreduce --ranks 64 --nodes 1
expect_text 'shm algorithm=sliced' "$out"
expect_status 2 collshim plan shm algorithm=sliced -c bcast --ranks 4 --nodes 1

echo "Graphviz reads the graph"
require dot
collshim plan node-tree --ranks 6 --nodes 3 --dot | dot -Tplain >"$out"
[[ $(awk '$1 == "edge" { print $2 ">" $3, $(NF - 1) }' "$out" | sort | xargs) == \
    "0>1 dashed 0>2 solid 0>4 solid 2>3 dashed 4>5 dashed" ]] || fail "other edges: $(cat "$out")"
