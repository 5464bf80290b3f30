#!/usr/bin/env bash
# The front finds the program's MPI however it was loaded, and otherwise stays out of the way.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

# silent COMMAND...
silent() {
    "$@" 2>"$scratch/errors" || fail "$* failed: $(<"$scratch/errors")"
    ! grep -v ^launch: "$scratch/errors" || fail "the shim spoke"
    [[ ! -e $report ]] || fail "the shim wrote a report"
}

echo "a serial program with stubs, linked or opened"
COLLSHIM_REPORT=$report LD_PRELOAD=$preload silent ./serial
COLLSHIM_REPORT=$report LD_PRELOAD=$preload silent ./opener local "$PWD"/libserial{70,80}.so

echo "MPI opened later, with the shim under a relative path or behind a link"
ln -s "$shim" "$scratch/link.so"
preload=$(realpath --relative-to . "$shim") launch 2 ./opener local "$PWD/libjob_plugin.so"
expect_workload shm
preload=$scratch/link.so launch 2 ./opener global "$PWD/libjob_plugin.so"
expect_workload shm
launch 2 ./opener local "$PWD"/lib{serial70,job_plugin}.so
expect_workload shm

echo "functions that the library lacks are not found, whether the shim is on or off"
launch_plain 1 ./optional >"$scratch/found"
expect_text ' 0 0$' "$scratch/found"
expect_text ' 1 1$' "$scratch/found"
diff "$scratch/found" <(launch 1 ./optional)
diff "$scratch/found" <(COLLSHIM_STRATEGY=off launch 1 ./opener local "$PWD/liboptional_plugin.so")

echo "off means no back end, no check of settings and no report"
# shellcheck disable=SC2016 # the job expands it
untouched=(./job work 'run:! grep libcollshim- /proc/$PPID/maps')
COLLSHIM_STRATEGY=$' Off\r' COLLSHIM_BCAST=nonsense silent launch 2 "${untouched[@]}"
[[ $(COLLSHIM_STRATEGY=off LD_PRELOAD=$preload launch_plain 1 env | grep -c "$shim") == 1 ]] ||
    fail "the launcher was told of the shim"
OMPI_COLLSHIM_STRATEGY=off silent launch 2 "${untouched[@]}"
silent "$TEST_BUILD/collshim" run -s off -- "$TEST_MPIEXEC" -n 2 "${untouched[@]}" </dev/null

echo "the shim's hwloc is not the program's, and is gone after start-up"
# shellcheck disable=SC2016
count='run:grep -c hwloc /proc/$PPID/maps || true'
diff <(launch_plain 1 ./job "$count") <(COLLSHIM_VERBOSE=1 launch 1 ./job "$count")
[[ $TEST_MPI == mpich ]] || exit 0 # Open MPI would call the program's too.
ALSO_PRELOAD=$PWD/libother_hwloc.so COLLSHIM_VERBOSE=1 launch 2 ./job
expect_workload shm
