/* Defines an entry point; the body follows the macro. The front finds it by its name, and leads the
 * PMPI_ name there too. */
#pragma once

#include "shim/job/library.h"

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the parameters bring their own. */
#define PREFIXED_ENTRY(prefix, name, parameters) EXPORTED int JOIN(prefix, name) parameters
#define ENTRY(name, parameters) PREFIXED_ENTRY(MPI_, name, parameters)
