// Sizes that do not fit an int. Each page holds its own number, which keeps the checks quick.
#include "tests/mpi/harness/guard.h"
#include "tests/mpi/harness/harness.h"

enum { PAGE = 4096, PAGE_WORDS = PAGE / sizeof(uint64_t), GIGABYTE_PAGES = (1 << 30) / PAGE };
enum { HOLES_MOST = 200 };

static void pages_mark(uint64_t *words, long count, long first, long step) {
    for (long page = 0; page < count; page++)
        words[page * PAGE_WORDS + page % 7] = first + page * step;
}

static void pages_check(const uint64_t *words, long count, long first, long step) {
    for (long page = 0; page < count; page++)
        CHECK(words[page * PAGE_WORDS + page % 7] == (uint64_t)(first + page * step),
              "page %ld of %ld is wrong", page, count);
}

// The same words, but for a hole before each of the last few.
static MPI_Datatype type_with_holes(int count, int holes) {
    int lengths[HOLES_MOST + 1] = {count - holes}, places[HOLES_MOST + 1] = {0};
    for (int hole = 1; hole <= holes; hole++) {
        lengths[hole] = 1;
        places[hole] = count - holes - 1 + 2 * hole;
    }
    MPI_Datatype type;
    MPI_Type_indexed(holes + 1, lengths, places, MPI_UINT64_T, &type);
    return type;
}

// Over 2 GiB as many words on the root, and elsewhere as one element: solid, simple or intricate.
static void check_broadcasts(uint64_t *words, int pages, MPI_Comm comm) {
    int rank = comm_rank(comm), count = pages * PAGE_WORDS;
    MPI_Datatype types[] = {type_with_holes(count, 0), type_with_holes(count, 1),
                            type_with_holes(count, HOLES_MOST)};
    for (int turn = 0; turn < COUNT_OF(types); turn++) {
        MPI_Type_commit(&types[turn]);
        pages_mark(words, pages, rank == 0 ? 1 + turn : 0, rank == 0);
        MPI_Bcast(words, rank == 0 ? count : 1, rank == 0 ? MPI_UINT64_T : types[turn], 0, comm);
        pages_check(words, pages, 1 + turn, 1);
        MPI_Type_free(&types[turn]);
    }
}

// Two ranks.
TOPIC(huge) {
    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = comm_rank(comm), half = GIGABYTE_PAGES + 7, pages = 2 * half;
    int half_words = half * PAGE_WORDS;
    size_t bytes = (size_t)(pages + 1) * PAGE;
    uint64_t *words = guard_allocate(bytes);
    check_broadcasts(words, pages, comm);

    MPI_Allreduce(MPI_IN_PLACE, words, 2 * half_words, MPI_UINT64_T, MPI_SUM, comm);
    pages_check(words, pages, 6, 2);

    pages_mark(words + (long)rank * half_words, half, 10 + rank, 3);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, words, half_words, MPI_UINT64_T, comm);
    pages_check(words, half, 10, 3);
    pages_check(words + half_words, half, 11, 3);

    // A displacement that is an int in words and more than one in bytes.
    uint64_t own = 20 + rank;
    MPI_Gatherv(&own, 1, MPI_UINT64_T, words, (int[]){1, 1}, (int[]){0, 2 * half_words},
                MPI_UINT64_T, 0, comm);
    CHECK(rank != 0 || (words[0] == 20 && words[2L * half_words] == 21), "gatherv lost a block");
    guard_free(words, bytes);
}
