/* file_io PATH: writes interleaved records collectively, and reads them back without MPI.
 * Inside, MPI-IO calls collectives on communicators of its own. */
#include "tests/process/workload.h"

#include <mpi.h>
#include <stdio.h>

enum { RECORDS = 5000 };

static void check_on_disk(const char *path) {
    FILE *file = fopen(path, "rb");
    workload_require(file, "cannot open the file");
    int expected = 0, record;
    while (fread(&record, sizeof record, 1, file) == 1)
        workload_require(record == expected++, "wrong record on disk");
    workload_require(expected == RECORDS * workload_ranks(), "wrong file length");
    fclose(file);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = workload_rank(), ranks = workload_ranks();
    static int written[RECORDS], read_back[RECORDS];
    for (int i = 0; i < RECORDS; i++)
        written[i] = i * ranks + rank;

    MPI_Datatype interleaved;
    MPI_Type_vector(RECORDS, 1, ranks, MPI_INT, &interleaved);
    MPI_Type_commit(&interleaved);
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, interleaved, "native",
                      MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, written, RECORDS, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    workload_run(MPI_COMM_WORLD);
    MPI_File_read_at_all(file, 0, read_back, RECORDS, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&interleaved);

    for (int i = 0; i < RECORDS; i++)
        workload_require(read_back[i] == written[i], "wrong record read back");
    check_on_disk(argv[1]);
    MPI_Finalize();
    return 0;
}
