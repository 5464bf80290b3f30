#!/bin/bash
# The example checks every tile itself; the report shows that the shim moved them.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

redistribute() {
    launch "$1" "$TEST_BUILD/examples/redistribute" --tiles 5 "${@:2}" >"$scratch/output"
    expect_text ': 0 faults$' "$scratch/output"
}

# Under `auto`, communicators this short-lived may stay native; the example's closing sums do not.
redistribute 4 --repeats 3
expect_strategy allreduce shm 2
COLLSHIM_STRATEGY=shm redistribute 4 --repeats 40 --items 3 --never-free
expect_rerouted bcast allgatherv

# Every sender has tiles for each of the 3 rows, and a named strategy serves from the first call.
COLLSHIM_STRATEGY=rectangle COLLSHIM_NODE_MAP=cyclic:6 COLLSHIM_TORUS=3x2 redistribute 6 --repeats 2
expect_strategy bcast rectangle $((2 * 6 * 3 * 2))

COLLSHIM_STRATEGY=node-ring COLLSHIM_NODE_MAP=0,1,1,0,2,1 redistribute 6 --repeats 2 --never-free
expect_strategy allgatherv node-ring $((2 * 2 * 2))
