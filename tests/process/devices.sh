#!/usr/bin/env bash
# Buffers on a GPU are never touched, even when only one rank has a GPU.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

# with_device ARGUMENT...: rank 2 runs `env ARGUMENT...`; ranks 0 and 1 use host memory.
with_device() {
    launch 2 ./device_job host : -n 1 env "LD_PRELOAD=$preload" "$@"
}

expect_left_to_library() {
    expect_strategy bcast native 2
    expect_strategy allreduce native 2
}

with_device MOCK_GPU_AWARE=1 ./device_job device
expect_left_to_library
expect_rerouted barrier

# Only a loaded driver gives the GPU away. Named strategies give way too, and say why.
COLLSHIM_NODE_MAP=block:2 COLLSHIM_STRATEGY=ring \
    with_device ./device_job device ./libmock_gpu_driver.so
expect_left_to_library
expect_report 'calls(.collective == "bcast" and (.reason | test("GPU|device"))) == 2'

COLLSHIM_HOST_BUFFERS=1 with_device MOCK_GPU_AWARE=1 ./device_job host
expect_strategy bcast shm 2
expect_strategy allreduce shm 2

# The mock is worth nothing unless touching its memory is fatal.
ulimit -c 0
status=0
COLLSHIM_HOST_BUFFERS=1 with_device ./device_job device >"$scratch/output" 2>&1 || status=$?
((status != 0 && status != 124)) || fail "touching the mock device ended with status $status"
expect_text 'Segmentation fault' "$scratch/output"
