#!/usr/bin/env bash
# A program whose MPI library has no back end runs as it would without the shim, after one warning.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

# expect_warning PATTERN COMMAND...
expect_warning() {
    "${@:2}" 2>"$scratch/errors" || fail "$(<"$scratch/errors")"
    [[ $(grep -c ^collshim: "$scratch/errors") == 1 && ! -e $report ]] || fail "$(<"$scratch/errors")"
    expect_text "nothing is intercepted.*$1" "$scratch/errors"
}

mkdir "$scratch/lib"
cp "$shim" "$TEST_BUILD/collshim" "$scratch/lib"
preload=$scratch/lib/libcollshim.so
expect_warning 'fits (Open MPI|MPICH)' launch 3 ./job

"$scratch/lib/collshim" run -- "$TEST_MPIEXEC" -n 2 ./job 2>"$scratch/errors" </dev/null
expect_text 'nothing was intercepted' "$scratch/errors"
"$scratch/lib/collshim" ab --runs 2 -- "$TEST_MPIEXEC" -n 2 ./job &>"$scratch/errors" </dev/null || true
expect_text 'nothing was intercepted' "$scratch/errors"

echo "a back end that does not load is named"
for backend in "$TEST_BUILD"/libcollshim-"$TEST_MPI"?.so; do
    echo damaged >"$scratch/lib/${backend##*/}"
done
expect_warning "libcollshim-$TEST_MPI..so: " launch 2 ./job

# Debian's mpi4py opens Open MPI privately, long after the shim was loaded.
if [[ $TEST_MPIEXEC == /usr/bin/mpiexec.mpich ]] && /usr/bin/python3 -c 'import mpi4py'; then
    preload=$shim TEST_MPIEXEC=mpiexec.openmpi expect_warning 'fits Open MPI' \
        launch 2 /usr/bin/python3 -c 'from mpi4py import MPI; assert MPI.COMM_WORLD.allreduce(1) == 2'
fi
