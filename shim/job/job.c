#include "shim/job/job.h"

#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

Job job;
Functions library;

bool job_has_rules_for(Form form) {
    for (int i = 0; i < job.named.count; i++)
        if (job.named.list[i].form == form)
            return true;
    return false;
}

void job_fail(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "collshim: %s\n", text);
    /* A launcher that hears of the abort first may drop the message. */
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    library.Abort(MPI_COMM_WORLD, 1);
    abort();
}

void job_require(int error) {
    if (error == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    PMPI_Error_string(error, text, &length);
    job_fail("rank %d cannot go on with a collective: %s", job.rank, text);
}
