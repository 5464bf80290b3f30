#!/usr/bin/env bash
# Another PMPI tool sees each of the program's calls once, and none of the shim's own.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

tool=$PWD/libcounting_tool.so

check_order() {
    preload=$1 launch 3 ./job >"$scratch/output"
    (($(grep -cx 'tool: 1 init, 3 bcasts of 9, 3 allreduces' "$scratch/output") == 3)) ||
        fail "with $1, the tool printed: $(cat "$scratch/output")"
    expect_strategy bcast "$COLLSHIM_STRATEGY" 3
}

for strategy in shm native; do
    COLLSHIM_STRATEGY=$strategy check_order "$tool:$shim"
    COLLSHIM_STRATEGY=$strategy check_order "$shim:$tool"
done
