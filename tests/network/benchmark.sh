#!/bin/bash
# The benchmark times what it is asked to and notices wrong results; its ratios are computed right.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"
bench=("$TEST_BUILD/collshim-bench" --json --calls 3 --batches 2)
output=$scratch/output

expect_output() {
    jq -se "$1" "$output" >/dev/null || fail "$(cat "$output") does not satisfy: $1"
}

expect_refusal() {
    ! "${@:2}" >"$output" 2>&1 || fail "accepted: ${*:2}"
    expect_text "$1" "$output"
}

calls=bcast,reduce,allreduce,allgather,alltoall,gather,scatter,barrier,allgatherv,alltoallv,gatherv
calls+=,scatterv,reduce_scatter,reduce_scatter_block,alltoallw,scan,exscan,iallreduce,bcast_init
for options in "" "--in-place --type vector" "--type struct --op ordered --comm strided"; do
    # shellcheck disable=SC2086 # several words
    launch 3 "${bench[@]}" --collectives "$calls" --sizes 8,5K $options >"$output"
    expect_output 'length == 2 * 18 + 1 and all(.seconds > 0 and (.batches | length) == 2)'
    expect_rerouted bcast alltoallv reduce_scatter_block
done

launch 3 "${bench[@]}" --collectives all --sizes 5K >"$output"
expect_output 'length == 22'
expect_rerouted neighbor_allgather neighbor_alltoallw

# Each cell makes its timed calls and one checked call, and nothing else calls a collective.
launch 4 "${bench[@]}" bcast:1K gather:20:2 >"$output"
expect_output 'map([.collective, .bytes, .ranks]) == [["bcast", 1024, 4], ["gather", 24, 2]]'
expect_report 'calls(.collective == "bcast") == 7 and calls(.collective == "gather") == 2 * 7'
expect_report 'calls(.collective == "allreduce" or .collective == "barrier") == 0'

expect_refusal "bcast of 64 bytes gave a wrong result" \
    launch_plain 2 env "LD_PRELOAD=$PWD/libwrong_bcast.so" "${bench[@]}" bcast:64
expect_refusal "'bcats' is not one of: bcast reduce" launch_plain 1 "${bench[@]}" bcats:8

# Rounds give 2x, 8x and 3x against `slow`; `quick` is the best peer, at 1.5x.
jq -nc '{shim: [1, 2, 4], slow: [2, 16, 12], quick: [1.5, 3, 6]} | to_entries[] | .key as $variant
        | .value | to_entries[] | {collective: "bcast", bytes: 4096, $variant, round: .key, seconds: .value}' |
    jq -nr --arg named slow --arg layout grid -f "$TEST_SOURCE/tools/bench/ratios.jq" >"$output"
expect_text '^against slow: geometric mean 3.00x' "$output"
expect_text '^against best: geometric mean 1.50x, lowest 1.50x \(bcast 4K\)' "$output"

"$TEST_SOURCE/tools/bench/compare" --build "$TEST_BUILD" --mpirun "$TEST_MPIEXEC" --ranks 2 --rounds 1 \
    --json "$output" --collectives bcast --sizes 8
expect_output 'map(.variant) | sort == ["default", "shim"]'
