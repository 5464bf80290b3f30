#!/bin/bash
# Floating-point sums keep their bits from run to run, and with COLLSHIM_REPRODUCIBLE from one
# placement or strategy to another.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 7 3)

digest() {
    topics "$count" "$1"
    expect_rerouted allreduce
    grep ^digest "$output"
}

expect_digest() {
    local found
    found=$(digest "$1")
    [[ $found == "$expected" ]] || fail "$found, but before it was $expected"
}

for map in "block:$count" "$(uneven "$count")"; do
    expected=$(COLLSHIM_NODE_MAP=$map digest same_bits)
    COLLSHIM_NODE_MAP=$map expect_digest same_bits
done

# Nor do they depend on whether there is shared memory, with few ranks or with groups of them.
for count in $(ranks "20 7" 3); do
    for map in "block:$count" "block:$((count - 2))"; do
        expected=$(COLLSHIM_NODE_MAP=$map digest same_bits)
        COLLSHIM_NODE_MAP=$map COLLSHIM_SHM_LIMIT=0 expect_digest same_bits
    done
done

export COLLSHIM_REPRODUCIBLE=1
expected=$(digest reproducible)
COLLSHIM_NODE_MAP=$(uneven "$count") expect_digest reproducible
COLLSHIM_NODE_MAP=cyclic:2 COLLSHIM_STRATEGY="ring segment=2K" expect_digest reproducible
COLLSHIM_SHM_LIMIT=0 COLLSHIM_STRATEGY="radix-k radix=3" expect_digest reproducible
COLLSHIM_STRATEGY=shm COLLSHIM_SINGLE_COPY=0 expect_digest reproducible
