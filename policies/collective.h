/* The collectives that can be rerouted: one table of what each is, and the sets that follow. */
#pragma once

#include <stdbool.h>

typedef enum {
    FROM_ROOT = 1 << 0,     /* only the root has input */
    TO_ROOT = 1 << 1,       /* only the root gets output */
    REDUCES = 1 << 2,       /* the inputs are folded by an operation */
    SENDS_EACH = 1 << 3,    /* the input holds a block for each rank */
    RECEIVES_EACH = 1 << 4, /* the output holds a block from each rank */
    VARIED = 1 << 5,        /* the blocks have counts of their own */
    LOCAL_SIZES = 1 << 6,   /* no size is known to all ranks, so no choice may depend on one */
    NO_DATA = 1 << 7,
    TYPED = 1 << 8,      /* the blocks have types of their own too, and their places are in bytes */
    PREFIX = 1 << 9,     /* a rank's result folds the inputs of the ranks up to it */
    NEIGHBORS = 1 << 10, /* "each rank" means each neighbour in the communicator's topology */
} Trait;

#define AMONG_NEIGHBORS (NEIGHBORS | RECEIVES_EACH | LOCAL_SIZES)

/* clang-format off */
#define COLLECTIVE_TABLE(X, ...) \
    X(BCAST, "bcast", FROM_ROOT, __VA_ARGS__) \
    X(REDUCE, "reduce", TO_ROOT | REDUCES, __VA_ARGS__) \
    X(ALLREDUCE, "allreduce", REDUCES, __VA_ARGS__) \
    X(BARRIER, "barrier", NO_DATA, __VA_ARGS__) \
    X(ALLGATHER, "allgather", RECEIVES_EACH, __VA_ARGS__) \
    X(ALLGATHERV, "allgatherv", RECEIVES_EACH | VARIED, __VA_ARGS__) \
    X(ALLTOALL, "alltoall", SENDS_EACH | RECEIVES_EACH, __VA_ARGS__) \
    X(ALLTOALLV, "alltoallv", SENDS_EACH | RECEIVES_EACH | VARIED | LOCAL_SIZES, __VA_ARGS__) \
    X(GATHER, "gather", TO_ROOT | RECEIVES_EACH, __VA_ARGS__) \
    X(GATHERV, "gatherv", TO_ROOT | RECEIVES_EACH | VARIED | LOCAL_SIZES, __VA_ARGS__) \
    X(SCATTER, "scatter", FROM_ROOT | SENDS_EACH, __VA_ARGS__) \
    X(SCATTERV, "scatterv", FROM_ROOT | SENDS_EACH | VARIED | LOCAL_SIZES, __VA_ARGS__) \
    X(REDUCE_SCATTER, "reduce_scatter", REDUCES | SENDS_EACH | VARIED, __VA_ARGS__) \
    X(REDUCE_SCATTER_BLOCK, "reduce_scatter_block", REDUCES | SENDS_EACH, __VA_ARGS__) \
    X(ALLTOALLW, "alltoallw", SENDS_EACH | RECEIVES_EACH | VARIED | TYPED | LOCAL_SIZES, __VA_ARGS__) \
    X(SCAN, "scan", REDUCES | PREFIX, __VA_ARGS__) \
    X(EXSCAN, "exscan", REDUCES | PREFIX, __VA_ARGS__) \
    X(NEIGHBOR_ALLGATHER, "neighbor_allgather", AMONG_NEIGHBORS, __VA_ARGS__) \
    X(NEIGHBOR_ALLGATHERV, "neighbor_allgatherv", AMONG_NEIGHBORS | VARIED, __VA_ARGS__) \
    X(NEIGHBOR_ALLTOALL, "neighbor_alltoall", AMONG_NEIGHBORS | SENDS_EACH, __VA_ARGS__) \
    X(NEIGHBOR_ALLTOALLV, "neighbor_alltoallv", AMONG_NEIGHBORS | SENDS_EACH | VARIED, __VA_ARGS__) \
    X(NEIGHBOR_ALLTOALLW, "neighbor_alltoallw", AMONG_NEIGHBORS | SENDS_EACH | VARIED | TYPED, \
      __VA_ARGS__)
/* clang-format on */

#define COLLECTIVE_CONSTANT(constant, ...) constant,
typedef enum { COLLECTIVE_TABLE(COLLECTIVE_CONSTANT, ) COLLECTIVE_COUNT } Collective;

#define ONLY(member) (1U << (member))

/* The set of collectives that have all the traits in `with` and none in `without`. */
#define COLLECTIVE_IF(constant, name, traits, with, without) \
    | (((traits) & ((with) | (without))) == (with) ? ONLY(constant) : 0)
#define COLLECTIVES_WITH(with, without) (0 COLLECTIVE_TABLE(COLLECTIVE_IF, with, without))

enum {
    ALL_COLLECTIVES = COLLECTIVES_WITH(0, 0),
    TREE_COLLECTIVES = COLLECTIVES_WITH(0, SENDS_EACH | RECEIVES_EACH | PREFIX),
    ALLGATHERS = COLLECTIVES_WITH(RECEIVES_EACH, SENDS_EACH | TO_ROOT | NEIGHBORS),
    ALLTOALLS = COLLECTIVES_WITH(SENDS_EACH | RECEIVES_EACH, NEIGHBORS),
    GATHERS = COLLECTIVES_WITH(TO_ROOT | RECEIVES_EACH, 0),
    SCATTERS = COLLECTIVES_WITH(FROM_ROOT | SENDS_EACH, 0),
    REDUCE_SCATTERS = COLLECTIVES_WITH(REDUCES | SENDS_EACH, 0),
    REDUCTIONS = COLLECTIVES_WITH(REDUCES, PREFIX),
    SCANS = COLLECTIVES_WITH(PREFIX, 0),
    NEIGHBORHOODS = COLLECTIVES_WITH(NEIGHBORS, 0),
    ROOTED = ALL_COLLECTIVES & ~COLLECTIVES_WITH(0, FROM_ROOT | TO_ROOT),
    SIZELESS = COLLECTIVES_WITH(LOCAL_SIZES, 0),
    /* Libraries let a receiver name a larger buffer than is sent, and programs do. */
    LENIENT = ROOTED & COLLECTIVES_WITH(0, REDUCES | LOCAL_SIZES),
    /* Each block has one sender and one receiver. */
    PERSONALIZED = ALLTOALLS | GATHERS | SCATTERS,
    /* Unless it is empty, no rank can leave the call before all have entered it. */
    SYNCHRONIZING = COLLECTIVES_WITH(0, FROM_ROOT | TO_ROOT | VARIED | PREFIX | NEIGHBORS),
    /* Some ranks may leave the call before others have entered it, whatever it moves. */
    ONE_WAY = ROOTED | SCANS | NEIGHBORHOODS,
};

static inline bool collective_in(Collective collective, unsigned set) {
    return set & ONLY(collective);
}

/* Whether it has any of the traits. */
static inline bool collective_has(Collective collective, unsigned traits) {
#define COLLECTIVE_TRAITS(constant, name, traits, ...) traits,
    static const unsigned table[] = {COLLECTIVE_TABLE(COLLECTIVE_TRAITS, )};
    return table[collective] & traits;
}

/* How a program calls a collective: MPI_Bcast, MPI_Ibcast or MPI_Bcast_init. */
typedef enum { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT, FORM_COUNT } Form;

/* Lower case, without "MPI_". */
const char *collective_name_in(Collective collective, Form form);

static inline const char *collective_name(Collective collective) {
    return collective_name_in(collective, FORM_BLOCKING);
}

/* Takes any letter case, with or without "MPI_". */
bool collective_find(const char *name, Collective *collective, Form *form);
