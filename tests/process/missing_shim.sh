#!/usr/bin/env bash
# Ranks without the shim never answer its handshake. The job must end and say so, not hang.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

export COLLSHIM_TIMEOUT=1 LAUNCH_SECONDS=15
with=(env "LD_PRELOAD=$preload" ./job)

expect_failure LD_PRELOAD launch_plain 2 "${with[@]}" : -n 1 ./job
expect_failure LD_PRELOAD launch_plain 1 ./job : -n 2 "${with[@]}"
