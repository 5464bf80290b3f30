/* The start and end of the job. */
#include "shim/entry/entry.h"
#include "shim/report/report.h"
#include "shim/start/platform.h"
#include "shim/start/startup.h"

/* SimGrid's PMPI_Init_thread and some tools' wrappers call MPI_Init in turn. */
static bool starting;

static bool prepare(void) {
    if (starting)
        return false;
    platform_prepare();
    return starting = true;
}

static int start(bool outermost, int result) {
    if (outermost && result == MPI_SUCCESS)
        startup_run();
    return result;
}

ENTRY(Init, (int *argc, char ***argv)) {
    bool outermost = prepare();
    return start(outermost, library.Init(argc, argv));
}

ENTRY(Init_thread, (int *argc, char ***argv, int required, int *provided)) {
    bool outermost = prepare();
    return start(outermost, library.Init_thread(argc, argv, required, provided));
}

ENTRY(Finalize, (void)) {
    platform_finalize();
    return library.Finalize();
}

ENTRY(Abort, (MPI_Comm comm, int code)) {
    report_abort();
    return library.Abort(comm, code);
}
