/* The MPI names that the front exports. Each is a jump, whose target is found at the first call. */
#pragma once

#include <stdint.h>

/* No MPI function has more words of arguments, or one that is not an integer or a pointer. */
#define WORDS(type) \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l
typedef int Function(WORDS(uintptr_t));

typedef enum { NAME_PLAIN, NAME_PROFILING, NAME_COUNT } Name;

typedef struct {
    const char *profiling_name; /* without its P, it is the plain name */
    _Atomic(Function *) *targets[NAME_COUNT];
} Export;

extern const Export *const EXPORTS[];
extern const int EXPORT_COUNT;

/* Finds the target for a call from `caller`, or ends the process. */
Function *front_resolve(const Export *export, Name name, const void *caller);
