/* CMake preprocesses this, to name the back end after the interface that it is built for. */
#include <mpi.h>

#if defined(MPI_ABI_VERSION)
#define BACKEND_NAME abi MPI_ABI_VERSION
#elif defined(OPEN_MPI)
#define BACKEND_NAME openmpi OMPI_MAJOR_VERSION
#elif defined(MPICH_NUMVERSION)
#define BACKEND_NAME mpich MPICH_NUMVERSION
#else
#error "collshim needs Open MPI, a library of MPICH's family, or the MPI standard ABI"
#endif
#define QUOTED(words) #words
#define QUOTE(words) QUOTED(words)
static const char BACKEND[] = QUOTE(BACKEND_NAME);
