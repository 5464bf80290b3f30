#!/usr/bin/env bash
# No module of the library includes itself by way of others, and no folder does.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

cd "$TEST_SOURCE"
grep -rE '^#include "' base topo policies profile shim | sed -E 's/\.[ch]:#include "(.*)\.h".*/ \1/' >"$scratch/pairs"
expect_text '^shim/shm/node shim/shm/barrier$' "$scratch/pairs"
tsort "$scratch/pairs" >/dev/null || fail "the modules include each other in a circle"
sed -E 's#/[^/ ]+( |$)#\1#g' "$scratch/pairs" | tsort >/dev/null || fail "the folders include each other in a circle"
! grep -rl 'mpi\.h\|shim/job' shim/shm shim/data || fail "these must do without MPI"
