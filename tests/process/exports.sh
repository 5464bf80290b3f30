#!/usr/bin/env bash
# Whatever the shim exports or loads lands in the user's process.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

nm -D --defined-only --format=just-symbols "$shim" | grep -vx __asan_default_options |
    sort >"$scratch/symbols"
expect_text '^MPI_Bcast$' "$scratch/symbols"
! grep -Ev '^P?MPIX?_' "$scratch/symbols" || fail "these are not MPI names"
# Fortran bindings call the PMPI_ names.
diff <(grep ^MPI "$scratch/symbols") <(sed -n 's/^PMPI/MPI/p' "$scratch/symbols") ||
    fail "some functions lack one of their two names"

objdump -p "$shim" | awk '$1 == "NEEDED" { print $2 }' >"$scratch/needed"
expect_text '^libmpi' "$scratch/needed"
! grep -Ev '^(lib(mpi|mpich|hwloc|c|m|dl|rt|pthread)\.so|ld-linux)' "$scratch/needed" ||
    fail "the shim loads more than MPI, hwloc and the C library"
