#!/usr/bin/env bash
# The kernels on AArch64, and on an x86-64 without AVX. The arguments are for the compiler.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

for program in aarch64-linux-gnu-gcc qemu-aarch64 qemu-x86_64; do
    command -v "$program" >/dev/null || skip "$program is missing"
done
aarch64-linux-gnu-gcc -std=gnu11 -D_GNU_SOURCE -O3 -Wall -Wextra -Werror -static -I"$TEST_SOURCE" "$@" \
    -o "$scratch/kernels"
qemu-aarch64 "$scratch/kernels" >"$scratch/out"
expect_text '^passed$' "$scratch/out"

[[ $(uname -m) == x86_64 ]] || exit 0
qemu-x86_64 -cpu Nehalem ./kernels >"$scratch/out"
expect_text '^passed$' "$scratch/out"
