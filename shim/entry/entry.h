/* Defines an entry point under both its names; the body follows the macro.
 *
 * Fortran bindings and other PMPI tools call the PMPI_ name, so that one does the work. The MPI_
 * name first gives a tool that the shim would otherwise hide its turn. */
#pragma once

#include "shim/job/library.h"

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own. */
#ifdef COLLSHIM_SIMULATED
#define PROFILING_NAME(prefix, name, \
                       parameters) /* SimGrid's own, which is how the shim reaches it */
#else
#define PROFILING_NAME(prefix, name, parameters) \
    EXPORTED int PROFILING(prefix, name)         \
    parameters __attribute__((alias("shim_" #name)));
#endif

#define PREFIXED_ENTRY(prefix, name, parameters, arguments)                         \
    static int shim_##name parameters;                                              \
    PROFILING_NAME(prefix, name, parameters)                                        \
    EXPORTED int JOIN(prefix, name) parameters {                                    \
        return later_tool.name ? later_tool.name arguments : shim_##name arguments; \
    }                                                                               \
    static int shim_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

#define ENTRY(name, parameters, arguments) PREFIXED_ENTRY(MPI_, name, parameters, arguments)
