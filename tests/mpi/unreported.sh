#!/bin/bash
# Without a report, a collective that is always native skips the dispatcher. Ranks must still agree
# when such calls come between rerouted ones. The same launch with a report shows the mixture.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 5 2)
export COLLSHIM_ALLREDUCE=native COLLSHIM_SCATTER=native COLLSHIM_ALLGATHER="bytes<64 native"

for map in "block:$count" "$(uneven "$count")"; do
    for wanted in "$report" ""; do
        COLLSHIM_NODE_MAP=$map COLLSHIM_REPORT=$wanted topics "$count" sweep constructors twins \
            reused_handles delete_callbacks
        [[ -z $wanted ]] || expect_rerouted bcast allgather
        [[ -z $wanted ]] || expect_report 'calls(.collective == "scatter" and .strategy != "native") == 0'
    done
done
