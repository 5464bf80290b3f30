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
expect_text '^# 4K to 32K bytes: (1\.9|2\.0).x as fast as auto .* (1\.9|2\.[01])x native' site.rules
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
expect_text '^ +11% +on communicators of more than 8 ranks' "$out"
expect_text '^The rest includes waiting' "$out"
[[ $(tail -n +2 "$RUN_LOG" | grep -Eo '[a-z]+:[0-9]+:[0-9]+' | cut -d: -f1,3 | sort -u | xargs) == \
    "alltoallv:8 bcast:6 iscan:8" ]] || fail "other calls were measured"

# report_write SECONDS ROWS: jq's expression for a list of [collective, ranks, bytes, seconds, waiting]
report_write() {
    jq -cn "{format: 1, ranks: 8, nodes: 2, seconds: $1, rows: [$2 | {collective: .[0],
        strategy: \"native\", comm_size: .[1], max_bytes: .[2], calls: 1, seconds: .[3],
        wait_seconds: (.[4] // 0)}]}" >"$report"
}

expect_measured() {
    [[ $(grep -Eo '[a-z_]+:[0-9]+:[0-9]+' "$RUN_LOG" | cut -d: -f1 | sort -u | xargs) == "$1" ]] ||
        fail "the calls measured are not: $1"
}

echo "--for first says what it cannot tune; waiting is worth nothing, and trivia are left alone"
report_write 100 '(["barrier", 8, 0, 30, 29.95], ["comm_split", 8, 0, 10], ["scan", 8, 8, 5],
    ["scan", 8, 8, 5], ["gather", 8, 8, 0.15])'
FAVOURED=' native' tune 0 --for "$report"
diff <(grep -v '^collshim: starting' "$out" | head -n 6) - <<END
Cannot tune 90% of the run's 100 s, and 80% of its 50.1 s in collectives.
Of the run, that is:
  50%  outside collectives
  30%  waiting for late ranks
  10%  in communicator constructors, on one rank, or in calls of over 1G
  <1%  in ranges with too little time to matter
END
expect_measured scan

echo "auto's own choice is no alternative, however fast it looks"
expect_no_text '^scan .*native' "$out"
expect_no_text '^[^#]' site.rules
report_write 1 '["bcast", 8, 8, 1]'
FAVOURED='topo-tree degree=8' tune 0 --for "$report"
expect_no_text 'topo-tree degree=8' <(cat "$out" site.rules)

echo "the library has the last word on what auto chose; in a folder with a %"
mkdir "$scratch/5%%"
(
    cd "$scratch/5%%" || exit
    AUTO_ROWS='{"collective": "bcast", "strategy": "ring", "comm_size": 8, "max_bytes": 8,
        "calls": 9, "seconds": 1}' FAVOURED='^ ring$|topo-tree degree=8' tune 0 --for "$report"
    expect_rules 'bcast bytes<=8 ranks=8 nodes=2 topo-tree degree=8 segment=8M'
)

echo "a report with nothing but trivia starts no launch"
report_write 100 '(["bcast", 8, 8, 0.01], ["barrier", 8, 0, 50, 50])'
tune 2 --for "$report"
expect_text '^Cannot tune 100%' "$out"
expect_text 'no call that could be tuned and takes enough time' "$out"
[[ ! -e $RUN_LOG ]] || fail "the benchmark was launched"

echo "of 100,000 rows, no more are measured than a launch can hold, the costliest first"
report_write 200 '(["scan", 8, 8, 1], (range(99999) |
    ["bcast", 2 + . % 7, 8 + ., 0.001]))'
ON_LAUNCH='((launch < 3)) || exit 3' tune 1 --for "$report" --time 1m
expect_text '^ +(49|50)% +in more ranges than can be measured' "$out"
expect_measured "bcast scan"
rm collshim-failed-*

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
