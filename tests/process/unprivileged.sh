#!/usr/bin/env bash
# Without root, and without the right to read another rank's memory.
# shellcheck source=tests/process/common.sh
. "$TEST_SOURCE/tests/process/common.sh"

# Open MPI would need the forbidden calls itself.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma
# Otherwise the shim would try them only on machines where they are faster.
export COLLSHIM_STRATEGY=shm COLLSHIM_SINGLE_COPY=1

launch 3 ./forbid_single_copy ./job
expect_workload shm
launch 2 ./job : -n 1 env "LD_PRELOAD=$preload" ./forbid_single_copy ./job
expect_workload shm

# The build folder may be closed to other users.
cp job "$TEST_BUILD"/libcollshim*.so "$scratch"
cd "$scratch"
as_user=()
if ((EUID == 0)); then
    chown -R nobody .
    as_user=(setpriv --reuid=nobody --regid=65534 --clear-groups)
fi

# The right can also be lost after start-up.
rm "$report"
HOME=$scratch COLLSHIM_REPORT=$report timeout 60 "${as_user[@]}" \
    env LD_PRELOAD=./libcollshim.so "$TEST_MPIEXEC" -n 3 ./job work undumpable work
expect_workload shm 2
