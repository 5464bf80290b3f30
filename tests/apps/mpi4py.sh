#!/usr/bin/env bash
# mpi4py: MPI opened by dlopen, MPI_THREAD_MULTIPLE, and pickles whose sizes travel separately.
# shellcheck source=tests/apps/common.sh
. "$TEST_SOURCE/tests/apps/common.sh"

# Another python3 on the path would not see Debian's modules.
python=/usr/bin/python3
$python -c 'import mpi4py' || skip "python3-mpi4py is not installed"

check() {
    expect_text '^all results are right$' output
    expect_rerouted iallreduce ibcast ibarrier
}

# With -m mpi4py, a failed assertion aborts the job instead of hanging it.
under_all_settings check $python -m mpi4py collectives.py
