// Memory that ends at a page which nobody may touch, with another such page before it.
#pragma once

#include <stddef.h>

void *guard_allocate(size_t bytes);
void guard_make_read_only(void *memory, size_t bytes);
void guard_free(void *memory, size_t bytes);
