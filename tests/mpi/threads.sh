#!/bin/bash
# threads.sh PLACEMENT: MPI_THREAD_MULTIPLE, with each thread on its own communicators.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

count=$(ranks 3 2)
on_placement "$1" "$count"
use_kernel_mock
export TSAN_OPTIONS="halt_on_error=1 suppressions=$TEST_SOURCE/tests/mpi/threads.suppressions"
# A rank that is bound to one core never runs two threads at once.
export OMPI_MCA_hwloc_base_binding_policy=none
TEST_THREADS=1 TEST_CALLS=$(ranks 400 40) topics "$count" threads
expect_work "$everything"
