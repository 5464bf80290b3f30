#!/usr/bin/env bash
# Buffers on a GPU are never touched, even when only one rank can reach a GPU. Where none can, it
# makes no difference which libraries are loaded.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

enter_mount_namespace

# The machine's own devices are hidden, and pretend ones take their place.
pretend=$scratch/pretend
mkdir "$pretend" "$scratch/drm"
mount -t tmpfs tmpfs "$pretend"
mkdir "$pretend"/{shm,pts,dri}
touch "$pretend"/{null,zero,random,urandom}
for name in null zero random urandom shm pts; do
    mount --bind "/dev/$name" "$pretend/$name"
done
ln -s /proc/self/fd "$pretend/fd"
mount --move "$pretend" /dev
mount -t tmpfs tmpfs /sys/class

# card NUMBER VENDOR PLACE [MEMORY]
card() {
    mkdir -p "$scratch/drm/$3" "/sys/class/drm/renderD$1"
    echo "$2" >"$scratch/drm/$3/vendor"
    [[ -z ${4-} ]] || echo "$4" >"$scratch/drm/$3/mem_info_vram_total"
    ln -sfn "$scratch/drm/$3" "/sys/class/drm/renderD$1/device"
    touch "/dev/dri/renderD$1"
}

# with_device ARGUMENT...: rank 2 runs `env ARGUMENT...`; ranks 0 and 1 use host memory.
with_device() {
    launch 2 ./device_job host : -n 1 env "LD_PRELOAD=$preload" "$@"
}

expect_left_to_library() {
    expect_strategy bcast native 2
    expect_strategy allreduce native 2
    expect_report 'calls(.collective == "bcast" and (.reason | test("GPU|device"))) == 2'
}

expect_rerouted_all() {
    expect_strategy bcast shm 2
    expect_strategy allreduce shm 2
}

echo "a library that was built for GPUs, and a driver that finds none"
with_device MOCK_GPU_AWARE=1 MOCK_GPU_COUNT=0 ./device_job host ./libmock_gpu_driver.so
expect_rerouted_all

echo "a laptop's built-in graphics"
touch /dev/kfd
card 128 0x8086 0000:00:02.0
card 129 0x1002 0000:c1:00.0 $((512 << 20))
with_device ./device_job host
expect_rerouted_all

echo "cards whose runtimes the program has yet to open"
card 130 0x1002 0000:03:00.0 $((64 << 30))
with_device ./device_job device
expect_left_to_library
rm /dev/kfd
card 131 0x8086 0000:4a:00.0
with_device ./device_job device
expect_left_to_library
rm /dev/dri/*

# Only a loaded driver gives the GPU away. Named strategies give way too, and say why.
COLLSHIM_NODE_MAP=block:2 COLLSHIM_STRATEGY=ring \
    with_device ./device_job device ./libmock_gpu_driver.so
expect_left_to_library

touch /dev/nvidia0
with_device MOCK_GPU_AWARE=1 ./device_job device
expect_left_to_library
expect_rerouted barrier

COLLSHIM_HOST_BUFFERS=1 with_device MOCK_GPU_AWARE=1 ./device_job host
expect_rerouted_all

echo "the tools say why nothing was rerouted"
collshim=$TEST_BUILD/collshim
"$collshim" run --verify -- "$TEST_MPIEXEC" -n 2 ./job 2>"$scratch/output" </dev/null
expect_text '^collshim: warning: .*not verified.*GPU' "$scratch/output"
"$collshim" ab --runs 2 -- "$TEST_MPIEXEC" -n 2 ./job >"$scratch/output" 2>&1
expect_text 'fell back to native: .*GPU' "$scratch/output"
! "$collshim" tune -o "$scratch/rules" -- "$TEST_MPIEXEC" -n 2 2>"$scratch/output" || fail "it tuned"
expect_text '^collshim: .*nothing to tune.*GPU' "$scratch/output"

# The mock is worth nothing unless touching its memory is fatal.
ulimit -c 0
status=0
COLLSHIM_HOST_BUFFERS=1 with_device ./device_job device >"$scratch/output" 2>&1 || status=$?
((status != 0 && status != 124)) || fail "touching the mock device ended with status $status"
expect_text 'Segmentation fault' "$scratch/output"
