/* Lists of records that every rank has some of, and merging them on rank 0. */
#pragma once

#include <stddef.h>

typedef struct {
    void *list; /* from malloc; the caller frees it */
    int count;
    size_t size;
    int (*compare)(const void *a, const void *b);
    void (*combine)(void *record, const void *equal);
} Records;

/* Collective over the world. Rank 0's list then holds all ranks' records, sorted, with equal ones
 * combined. */
void records_gather(Records *records);
