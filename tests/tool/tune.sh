#!/bin/bash
# collshim tune, on a pretend machine whose best rules are known.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

export RUN_LOG=$scratch/launches

# tune STATUS OPTION...
tune() {
    rm -f "$RUN_LOG" collshim-failed-*
    expect_status "$1" collshim tune -o site.rules --time 1h "${@:2}" -- pretend-launcher
}

expect_rules() {
    diff <(grep '^[^#]' site.rules) <(printf '%s\n' "$@") || fail "the rules are not the true ones"
}

echo "it finds real gains, covers only their sizes, and is fooled by neither luck nor one pace"
tune 0
expect_rules 'bcast bytes>=513 bytes<=32K ranks=8 nodes=2 tree degree=8' \
    'allreduce bytes<=192 ranks=8 nodes=2 native'
expect_text '^# 4K to 32K bytes: (1\.9|2\.0).x as fast as auto .* 2\.0x native' site.rules
expect_files site.rules
expect_status 0 collshim run --rules site.rules -- true

echo "--for measures only what the application spent time in"
jq -n '{format: 1, ranks: 16, nodes: 4, seconds: 9, rows: [
    ["bcast", 6, 2048, 1], ["alltoallv", 8, 512, 1], ["alltoallv", 8, 4096, 1], ["bcast", 16, 8, 1],
    ["reduce", 8, 8, 1e-6], ["iscan", 8, 8, 1], ["comm_split", 8, 0, 1], ["gather", 1, 8, 1]] |
    map({collective: .[0], strategy: "native", comm_size: .[1], max_bytes: .[2], calls: 1,
         seconds: .[3], reason: ""})}' >"$report"
tune 0 --for "$report"
expect_rules 'bcast bytes>1K bytes<=2K ranks=6 nodes=2 tree degree=8'
expect_text 'leaving out .* more than 8 ranks' "$out"
[[ $(tail -n +2 "$RUN_LOG" | grep -Eo '[a-z]+:[0-9]+:[0-9]+' | cut -d: -f1,3 | sort -u | xargs) == \
    "alltoallv:8 bcast:6 iscan:8" ]] || fail "other calls were measured"

echo "a failure, a signal or a hang leaves the old file as it was"
cp site.rules "$scratch/old.rules"
ON_LAUNCH='((launch < 5)) || { echo out of memory; exit 3; }' tune 1
expect_text 'the benchmark failed: exit status 3' "$out"
expect_text '\| out of memory' "$out"
ON_LAUNCH='echo some other program; exit' tune 1
expect_text 'give the launcher alone' "$out"
ON_LAUNCH='exec sleep 100' tune 1 --time 0.2
# shellcheck disable=SC2016 # the launcher expands it
ON_LAUNCH='((launch < 5)) || kill -INT $PPID' tune 130
cmp site.rules "$scratch/old.rules"
expect_files site.rules

echo "the budget ends a launch that hangs, and nothing unconfirmed is written"
ON_LAUNCH='((launch < 6)) || exec sleep 100' tune 0 --time 2
expect_no_text '^[^#]' site.rules
expect_text 'too short to try every strategy' "$out"
