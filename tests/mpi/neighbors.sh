#!/bin/bash
# neighbors.sh PLACEMENT: the calls among neighbours, in every form that the shim takes.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

names=$neighborhoods
if has_hook; then
    export TEST_FORMS=3
    names+=" ${neighborhoods//neighbor/ineighbor} ${neighborhoods// /_init }_init"
fi
for count in $(ranks "2 6" 2); do
    on_placement "$1" "$count"
    topics "$count" neighbors_in_grids neighbors_in_graphs
    expect_no_native "$names"
done
COLLSHIM_VERIFY=1 topics "$count" neighbors_in_grids neighbors_in_graphs
expect_no_native "$names"
