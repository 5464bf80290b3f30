/* The predefined reduction operations. */
#pragma once

#include "shim/data/element.h"

#include <stddef.h>

/* out = left (op) right, over packed elements at any alignment. `out` may be one of the inputs. */
typedef void Kernel(void *out, const void *left, const void *right, size_t bytes);

/* NULL where the operation does not apply. */
extern __attribute__((visibility("hidden"))) Kernel *const KERNELS[ELEMENT_COUNT][OPERATOR_COUNT];
