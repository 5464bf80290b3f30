#!/bin/bash
# The report's format and counts, the precedence of settings, and what the shim says and when.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

# row COLLECTIVE STRATEGY RANKS MAX_BYTES CALLS
row() {
    expect_report "[.rows[] | select(.collective == \"$1\" and .strategy == \"$2\"
        and .comm_size == $3 and .max_bytes == $4).calls] == [$5]"
}

printf '\xef\xbb\xbf# Any spelling.\r\nMPI_Bcast flat\r\nALLGATHER\tbytes<1KiB   Node_Bruck\r\n* native' \
    >"$scratch/site.rules"
COLLSHIM_NODE_MAP=0,1,1,0 COLLSHIM_BCAST="bytes<=4K ranks=4 ring; nodes=1 shm" \
    COLLSHIM_STRATEGY="bytes>4K tree degree=3" COLLSHIM_ALLREDUCE="shm; ring; hypercube" \
    COLLSHIM_RULES=$scratch/site.rules topics 4 counted
expect_report '.format == 1 and .ranks == 4 and .nodes == 2 and .seconds > 0.1'
expect_report 'all(.rows[]; (.collective, .strategy, .reason | type == "string")
    and (.comm_size, .max_bytes, .calls, .seconds | type == "number" and . >= 0))'
expect_report '([.rows[].seconds] | add) <= .seconds'
row bcast ring 4 4096 9
row bcast tree 4 8192 3
row bcast flat 3 16 11
row allreduce ring 4 8 5
row allreduce hypercube 4 256 4
row allgather node-bruck 4 32 6
expect_strategy alltoallv native 2
expect_strategy scan native 2
expect_strategy exscan native 1
expect_strategy alltoallw native 1
expect_report 'calls(.collective == "comm_split") == 1'
expect_report 'all(.rows[] | select(.collective == "allreduce"); .reason != "")'
expect_report 'all(.rows[] | select(.collective == "bcast"); .reason == "")'
# Three of the four ranks wait for one that sleeps 0.1 s.
expect_report '.rows[] | select(.collective == "barrier").seconds > 0.03'

COLLSHIM_STRATEGY=native topics 4 counted
expect_report 'calls(.strategy != "native") == 0'
row bcast native 4 4096 9

said=$scratch/said.txt
# listen TOPIC: keeps what the shim said, and checks that none of it went to standard output.
listen() {
    topics 4 "$1" 2>"$said"
    sed -i '/^launch: /d' "$said"
    ! grep -v '^calls ' "$output" || fail "the shim wrote to standard output"
}

COLLSHIM_REPORT=1 COLLSHIM_BCAST=ring listen counted
expect_text 'barrier +shm +4 +0 +1 ' "$said"

COLLSHIM_VERBOSE=1 COLLSHIM_NODE_MAP=block:1 COLLSHIM_TORUS=2x2 COLLSHIM_BCAST="tree degree=77" \
    SLURM_TOPOLOGY_ADDR=top.leaf.elsewhere SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node listen brief
for fact in '4 nodes' 2x2 COLLSHIM_NODE_MAP COLLSHIM_TORUS; do
    expect_text "$fact" "$said"
done
[[ $(grep -c 'degree=77' "$said") == 1 ]] || fail "the rules were not shown once: $(<"$said")"

COLLSHIM_VERBOSE=1 SLURM_TOPOLOGY_ADDR=top.leaf.elsewhere \
    SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node listen brief
expect_text 'SLURM_TOPOLOGY_ADDR.*ignor|[Ii]gnor.*SLURM_TOPOLOGY_ADDR' "$said"

COLLSHIM_BCASST=ring listen brief
expect_text '^collshim: .*COLLSHIM_BCASST.*COLLSHIM_BCAST' "$said"
[[ $(wc -l <"$said") == 1 ]] || fail "there was more than one warning: $(<"$said")"

launch_plain 2 env "LD_PRELOAD=$preload" "$program" brief >"$output" 2>"$said"
[[ ! -s $said ]] || fail "with nothing set, the shim said: $(<"$said")"

# World rank 0's settings hold for the job, whatever the others were given.
launch_plain 1 env "LD_PRELOAD=$preload" "COLLSHIM_REPORT=$report" COLLSHIM_BCAST=ring \
    "$program" brief : -n 2 env "LD_PRELOAD=$preload" COLLSHIM_BCAST=nonsense \
    COLLSHIM_SHM_LIMIT=0 "$program" brief >"$output"
expect_all ring bcast
expect_all shm allreduce
