#!/usr/bin/env bash
# The shim leaves the process as it found it, and runs under the tools that check a process.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

diff <(launch_plain 2 ./side_effects) <(launch 2 ./side_effects) || fail "malloc behaves otherwise"
if [[ $TEST_MPI == openmpi ]]; then
    for _ in {1..6}; do
        LAUNCH_SECONDS=15 launch 4 ./side_effects
        expect_workload shm
    done
fi

echo "a seccomp filter that kills, with the library kept from the calls that it forbids"
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma UCX_TLS=posix,self
export MPIR_CVAR_CH4_CMA_ENABLE=0
for wanted in "" 1; do
    [[ $TEST_MPI == openmpi ]] || break # UCX tries the calls whatever it is told.
    COLLSHIM_SINGLE_COPY=$wanted launch 2 ./forbid_single_copy --kill ./job
    expect_workload shm
done

echo "a program that is built with AddressSanitizer"
"$(wrapper mpicc)" -fsanitize=address -D_GNU_SOURCE -I"$TEST_SOURCE" \
    "$TEST_SOURCE"/tests/process/{job,workload}.c -o "$scratch/checked"
# MPICH 5 reads past a buffer of its own.
ASAN_OPTIONS=${ASAN_OPTIONS-}:replace_intrin=0 launch 2 "$scratch/checked"
expect_workload shm

echo "nothing that the shim allocates is lost"
require valgrind
[[ $TEST_MPI == openmpi ]] || exit 0
launch 2 valgrind --leak-check=full --show-leak-kinds=definite --undef-value-errors=no \
    --num-callers=2 --log-file="$scratch/valgrind.%p" ./job work dup work
expect_workload shm 2
expect_text 'LEAK SUMMARY' <(cat "$scratch"/valgrind.*)
! grep -B2 libcollshim "$scratch"/valgrind.* || fail "the shim leaks"
