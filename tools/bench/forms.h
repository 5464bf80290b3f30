/* Calls a collective in any of its three forms. Open MPI 4 has the persistent ones as an extension.
 */
#pragma once

#include <mpi.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#endif

typedef enum { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT, FORM_COUNT } Form;

#if defined(OMPI_HAVE_MPI_EXT_PCOLLREQ) && OMPI_MAJOR_VERSION == 4
#define HAS_PERSISTENT 1
#define CALL_PERSISTENT(Name, ...) MPIX_##Name##_init(__VA_ARGS__)
#elif MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define HAS_PERSISTENT 1
#define CALL_PERSISTENT(Name, ...) MPI_##Name##_init(__VA_ARGS__)
#else
#define HAS_PERSISTENT 0
#define CALL_PERSISTENT(Name, ...) MPI_ERR_OTHER
#endif

/* Such as CALL_IN_FORM(form, &request, Barrier, barrier, comm). It has MPI's result. */
#define CALL_IN_FORM(form, request, Name, name, ...)                  \
    ((form) == FORM_BLOCKING      ? MPI_##Name(__VA_ARGS__)           \
     : (form) == FORM_NONBLOCKING ? MPI_I##name(__VA_ARGS__, request) \
                                  : CALL_PERSISTENT(Name, __VA_ARGS__, MPI_INFO_NULL, request))
