// Sums whose bits depend on the order of their terms. Rank 0 prints a digest of the bits, for the
// script to compare among launches.
#include "tests/mpi/harness/harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 40009 };
static const int counts[] = {1, 13, 1031, LONGEST};
static double terms[LONGEST], first[LONGEST], again[LONGEST];

static double term(int rank, int index) {
    uint32_t bits = mix(mix(rank, index), 5);
    return ldexp((double)(int32_t)bits / 3, (int)(mix(bits, 1) % 20));
}

static void terms_create(MPI_Comm comm) {
    for (int index = 0; index < LONGEST; index++)
        terms[index] = term(comm_rank(comm), index);
}

static uint32_t digest_add(uint32_t digest, const double *sums, int count) {
    for (size_t byte = 0; byte < count * sizeof *sums; byte++)
        digest = mix(digest, ((const unsigned char *)sums)[byte]);
    return digest;
}

static void check_same(const double *sums, const double *expected, int count, const char *what) {
    CHECK(digest_add(0, sums, count) == digest_add(0, expected, count), "%s gave other bits for %d",
          what, count);
}

static void check_near(const double *sums, int count, int size) {
    for (int index = 0; index < count; index++) {
        long double sum = 0, magnitude = 0;
        for (int rank = 0; rank < size; rank++) {
            sum += term(rank, index);
            magnitude += fabs(term(rank, index));
        }
        CHECK(fabsl(sums[index] - sum) <= size * DBL_EPSILON * magnitude, "sum %d is far off",
              index);
    }
}

static void digest_publish(uint32_t digest, MPI_Comm comm) {
    int rank = comm_rank(comm), size = comm_size(comm);
    uint32_t other;
    MPI_Sendrecv(&digest, 1, MPI_UINT32_T, (rank + 1) % size, 0, &other, 1, MPI_UINT32_T,
                 (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
    CHECK(other == digest, "rank %d has other bits than the rank before it", rank);
    if (rank == 0)
        printf("digest %08x\n", digest);
}

// The first call on a fresh communicator comes before any lazy set-up, and the rest after it.
TOPIC(same_bits) {
    uint32_t digest = 0;
    for (int index = 0; index < COUNT_OF(counts); index++) {
        int count = counts[index];
        MPI_Comm comm = comm_shuffle(MPI_COMM_WORLD, index);
        terms_create(comm);
        MPI_Allreduce(terms, first, count, MPI_DOUBLE, MPI_SUM, comm);
        check_near(first, count, comm_size(comm));
        for (int repeat = 0; repeat < (count < LONGEST ? 40 : 4); repeat++) {
            MPI_Allreduce(terms, again, count, MPI_DOUBLE, MPI_SUM, comm);
            check_same(again, first, count, "a later call");
        }
        digest = digest_add(digest, first, count);
        MPI_Comm_free(&comm);
    }
    digest_publish(digest, MPI_COMM_WORLD);
}

// With COLLSHIM_REPRODUCIBLE, a sum does not depend on the length of the message that holds it,
// nor on which collective or root asked for it.
TOPIC(reproducible) {
    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = comm_rank(comm), size = comm_size(comm);
    terms_create(comm);
    MPI_Allreduce(terms, first, LONGEST, MPI_DOUBLE, MPI_SUM, comm);
    check_near(first, LONGEST, size);
    for (int index = 0; index < COUNT_OF(counts); index++) {
        int count = counts[index], share = count / size;
        memcpy(again, terms, sizeof again);
        MPI_Allreduce(MPI_IN_PLACE, again, count, MPI_DOUBLE, MPI_SUM, comm);
        check_same(again, first, count, "allreduce");
        for (int root = 0; root < size; root++) {
            memset(again, 0, sizeof again);
            MPI_Reduce(terms, again, count, MPI_DOUBLE, MPI_SUM, root, comm);
            check_same(again, first, rank == root ? count : 0, "reduce");
        }
        MPI_Reduce_scatter_block(terms, again, share, MPI_DOUBLE, MPI_SUM, comm);
        check_same(again, first + (ptrdiff_t)rank * share, share, "reduce_scatter_block");
    }
    digest_publish(digest_add(0, first, LONGEST), comm);
}

// Enough calls for a race of each kind, every one of which must give the bits of the first.
TOPIC(same_bits_in_races) {
    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = comm_rank(comm), size = comm_size(comm);
    int root = REDUCES_IN_PLACE_ANYWHERE ? 1 : 0;
    uint32_t digest = 0;
    terms_create(comm);
    for (int kind = 0; kind < 3 * COUNT_OF(counts); kind++) {
        int count = counts[kind / 3], kept = kind % 3 == 2 ? count / size : count;
        for (int turn = 0; turn < (count < LONGEST ? 130 : 50); turn++) {
            const void *in = turn % 2 && (kind % 3 != 1 || rank == root) ? MPI_IN_PLACE : terms;
            memcpy(again, terms, count * sizeof *again);
            if (kind % 3 == 0)
                MPI_Allreduce(in, again, count, MPI_DOUBLE, MPI_SUM, comm);
            else if (kind % 3 == 1)
                MPI_Reduce(in, again, count, MPI_DOUBLE, MPI_SUM, root, comm);
            else
                MPI_Reduce_scatter_block(in, again, kept, MPI_DOUBLE, MPI_SUM, comm);
            if (turn == 0)
                memcpy(first, again, kept * sizeof *again);
            check_same(again, first, kept, "a call in a race");
        }
        digest = digest_add(digest, first, kept);
    }
    printf("digest %d %08x\n", rank, digest);
}
