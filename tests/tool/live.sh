#!/bin/bash
# ab and tune on real MPI jobs.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

# The library fills in %j in the path of a report, which must not happen to the folder's name.
mkdir 5%j
cd 5%j || exit
launcher=("$TEST_MPIEXEC" -n 2)
job=("${launcher[@]}" "$TEST_BUILD/collshim-bench" --collectives bcast --sizes 64K --calls 4 --batches 3)

echo "a rule that sends 8 bytes at a time is called slower, and is shown to be the cause"
expect_status 0 collshim ab --json ab.json --runs 7 --metric '^bcast .* ([0-9.]+)$' \
    off 'COLLSHIM_BCAST=ring segment=8' -- "${job[@]}"
expect_json ab.json '.variants[1] | .verdict == "slower" and .rerouted_share == 1'
expect_json ab.json '.variants[1].collectives[0] | .collective == "bcast" and .max_bytes == 65536
    and .strategy == "ring" and .saved_seconds < 0'
expect_json ab.json '.variants[0].collectives[0].strategy == "native"'

echo "a real report leads to rules that the library takes"
expect_status 0 collshim run --profile --report "$report" -- "${job[@]}"
expect_strategy bcast native
expect_status 0 collshim tune --for "$report" --time 8 -o site.rules -- "${launcher[@]}"
expect_text '^bcast +2 +32K to 64K +[0-9.]+ .s +[0-9.]+ .s +[1-9]' "$out"
expect_text '^# Tuned .* 2 ranks on 1 node' site.rules
expect_status 0 collshim run --rules site.rules -- "${job[@]}"
expect_files "ab.json site.rules"
