#include "shim/report/clocks.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <math.h>

enum { PINGS = 8 };

/* At a time on this rank's clock, how far ahead rank 0's is. */
typedef struct {
    double seconds, offset;
} Reading;

static Reading first, last;
static uint64_t first_ticks;

/* The quickest answer is the best. A difference that it cannot prove counts as none, so ranks on
 * one host agree exactly. */
static double ask_offset(int parent) {
    double quickest = INFINITY, offset = 0;
    for (int ping = 0; ping < PINGS; ping++) {
        Reading answer;
        double asked = clocks_seconds();
        PMPI_Sendrecv(NULL, 0, MPI_BYTE, parent, TAG_REPORT, &answer, sizeof answer, MPI_BYTE,
                      parent, TAG_REPORT, job.comm, MPI_STATUS_IGNORE);
        double trip = clocks_seconds() - asked, ahead = answer.seconds - (asked + trip / 2);
        if (trip < quickest) {
            quickest = trip;
            offset = answer.offset + (fabs(ahead) > trip / 2 ? ahead : 0);
        }
    }
    return offset;
}

static void tell_offset(int child, double offset) {
    for (int ping = 0; ping < PINGS; ping++) {
        PMPI_Recv(NULL, 0, MPI_BYTE, child, TAG_REPORT, job.comm, MPI_STATUS_IGNORE);
        Reading answer = {clocks_seconds(), offset};
        PMPI_Send(&answer, sizeof answer, MPI_BYTE, child, TAG_REPORT, job.comm);
    }
}

/* Down a binomial tree. */
static double find_offset(void) {
    int bit = 1;
    while (!(job.rank & bit) && bit < job.ranks)
        bit *= 2;
    double offset = job.rank ? ask_offset(job.rank - bit) : 0;
    for (bit /= 2; bit > 0; bit /= 2)
        if (job.rank + bit < job.ranks)
            tell_offset(job.rank + bit, offset);
    return offset;
}

void clocks_start(void) {
    first.offset = find_offset();
    /* Otherwise the ranks that were asked last would be late for the program's first call. */
    library.Barrier(job.comm);
    first.seconds = clocks_seconds();
    first_ticks = clocks_ticks();
}

void clocks_stop(void) {
    last.offset = find_offset();
    last.seconds = clocks_seconds();
}

double clocks_elapsed(void) {
    return clocks_seconds() - first.seconds;
}

double clocks_tick_seconds(void) {
    double seconds = clocks_elapsed();
    uint64_t ticks = clocks_ticks() - first_ticks;
    return seconds / (double)GREATER(ticks, 1);
}

double clocks_common(double seconds) {
    double part = (seconds - first.seconds) / fmax(last.seconds - first.seconds, 1e-9);
    return seconds + first.offset + part * (last.offset - first.offset);
}
