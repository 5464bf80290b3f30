#include "shim/report/records.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <stdlib.h>
#include <string.h>

static char *record_at(const Records *records, int index) {
    return (char *)records->list + index * records->size;
}

void records_fold(Records *records) {
    qsort(records->list, records->count, records->size, records->compare);
    int kept = 0;
    for (int index = 0; index < records->count; index++) {
        const char *record = record_at(records, index);
        if (kept && records->compare(record_at(records, kept - 1), record) == 0)
            records->combine(record_at(records, kept - 1), record);
        else
            memmove(record_at(records, kept++), record, records->size);
    }
    records->count = kept;
}

static void merge_from(Records *records, int peer) {
    MPI_Status status;
    int bytes;
    PMPI_Probe(peer, TAG_REPORT, job.comm, &status);
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    int added = bytes / (int)records->size;
    records->list = reallocate(records->list, records->count + added + 1, records->size);
    PMPI_Recv(record_at(records, records->count), bytes, MPI_BYTE, peer, TAG_REPORT, job.comm,
              MPI_STATUS_IGNORE);
    records->count += added;
    records_fold(records);
}

void records_gather(Records *records) {
    records_fold(records);
    int bit = 1;
    for (; !(job.rank & bit) && bit < job.ranks; bit *= 2)
        if (job.rank + bit < job.ranks)
            merge_from(records, job.rank + bit);
    if (job.rank > 0)
        PMPI_Send(records->list, records->count * (int)records->size, MPI_BYTE, job.rank - bit,
                  TAG_REPORT, job.comm);
}

void records_share(Records *records) {
    library.Bcast(&records->count, 1, MPI_INT, 0, job.comm);
    records->list = reallocate(records->list, records->count + 1, records->size);
    library.Bcast(records->list, records->count * (int)records->size, MPI_BYTE, 0, job.comm);
}
