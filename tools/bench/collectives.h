/* The collectives that can be timed: where each keeps its data, and how it is called. */
#pragma once

#include "tools/bench/forms.h"

typedef enum {
    ROOT_INPUT = 1 << 0,  /* only the root has input */
    ROOT_OUTPUT = 1 << 1, /* only the root gets output */
    WIDE_INPUT = 1 << 2,  /* the input holds a block for each rank */
    WIDE_OUTPUT = 1 << 3, /* the output holds a block from each rank */
    SUMS = 1 << 4,
    UNEVEN = 1 << 5, /* blocks differ in size */
    ONE_BUFFER = 1 << 6,
    NO_DATA = 1 << 7,
    PREFIX = 1 << 8,    /* it sums the ranks before this one... */
    INCLUSIVE = 1 << 9, /* ...and this one */
    RING = 1 << 10,     /* "each rank" means the two neighbours on a ring */
} Shape;

typedef struct {
    void *send, *receive;
    int count; /* of this rank's own block */
    int *counts, *offsets;
    int *byte_offsets; /* for the w-forms, as are the next two */
    MPI_Aint *long_offsets;
    MPI_Datatype *types;
    MPI_Datatype type;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    Form form;
    MPI_Request request; /* unless it is blocking */
} Call;

typedef struct {
    const char *name;
    unsigned shape;
    void (*run)(Call *call); /* or starts it, or makes its persistent request */
} Collective;

enum { COLLECTIVE_COUNT = 22 };
extern const Collective COLLECTIVES[COLLECTIVE_COUNT];

/* Such as "bcast", "ibcast" or "bcast_init". */
typedef struct {
    char text[32];
} Name;
Name collective_name(const Collective *collective, Form form);
