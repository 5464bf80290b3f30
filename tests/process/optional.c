/* Prints which optional functions it finds, by weak reference and by name, as mpi4py asks. It has
 * no mpi.h, which would declare some of them. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv), MPI_Finalize(void);
__attribute__((weak)) int MPI_Bcast_c(void), MPI_Bcast_init(void), MPIX_Bcast_init(void),
    PMPI_Scan_c(void);

#define SHOW(name) printf(#name " %d %d\n", (name) != NULL, dlsym(RTLD_DEFAULT, #name) != NULL)

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    SHOW(MPI_Bcast_c);
    SHOW(MPI_Bcast_init);
    SHOW(MPIX_Bcast_init);
    SHOW(PMPI_Scan_c);
    return MPI_Finalize();
}
