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

for library in "$shim" "$TEST_BUILD"/libcollshim-"$TEST_MPI"?.so; do
    objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }' >"$scratch/needed"
    expect_text '^libc\.so' "$scratch/needed"
    ! grep -Ev '^(lib(c|m|dl|rt|pthread)\.so|ld-linux)' "$scratch/needed" ||
        fail "$library loads more than the C library"
done

# A function of the back end that the front did not export would never be called.
nm -D --defined-only --format=just-symbols "$library" | grep -vx collshim_attach | sort >"$scratch/own"
! comm -23 "$scratch/own" "$scratch/symbols" | grep . || fail "the front lacks these"
