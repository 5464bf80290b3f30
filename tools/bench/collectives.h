/* The collectives that can be timed: where each keeps its data, and how it is called. */
#pragma once

#include <mpi.h>

typedef enum {
    ROOT_INPUT = 1 << 0,  /* only the root has input */
    ROOT_OUTPUT = 1 << 1, /* only the root gets output */
    WIDE_INPUT = 1 << 2,  /* the input holds a block for each rank */
    WIDE_OUTPUT = 1 << 3, /* the output holds a block from each rank */
    SUMS = 1 << 4,
    UNEVEN = 1 << 5, /* blocks differ in size */
    ONE_BUFFER = 1 << 6,
    NO_DATA = 1 << 7,
} Shape;

typedef struct {
    void *send, *receive;
    int count; /* of this rank's own block */
    int *counts, *offsets;
    MPI_Datatype type;
    MPI_Op op;
    int root;
    MPI_Comm comm;
} Call;

typedef struct {
    const char *name;
    unsigned shape;
    void (*run)(const Call *call);
} Collective;

enum { COLLECTIVE_COUNT = 14 };
extern const Collective COLLECTIVES[COLLECTIVE_COUNT];
