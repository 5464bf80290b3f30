/* Takes back names that the front exports but the program's MPI library lacks. Programs such as
 * mpi4py ask for functions by weak reference, and use them if they find them. The loader answers
 * before the front can know the library, so its answers are corrected afterwards. */
#pragma once

#include "shim/front/backends.h"

/* Weak references to the front become NULL, where `find` has nothing of that name. */
void withdraw_references(Lookup *find);

/* Later look-ups miss this function of the front. */
void withdraw_symbol(const void *function);
