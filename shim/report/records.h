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

/* Sorts the list, and combines equal records. */
void records_fold(Records *records);

/* Collective over the world. Rank 0's list then holds all ranks' records, folded. */
void records_gather(Records *records);

/* Collective over the world: gives every rank a copy of rank 0's list. */
void records_share(Records *records);
