/* Takes back names that the front exports but the program's MPI library lacks. Programs such as
 * mpi4py ask for newer functions by weak reference, and use them if they find them. The loader
 * answers before the front can know the library, so its answers are corrected afterwards. */
#pragma once

/* Weak references to these functions of the front become NULL, and later look-ups miss them. */
void withdraw_functions(void *const *functions, int count);
