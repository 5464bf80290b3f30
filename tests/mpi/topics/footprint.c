// What a call needs beyond its buffers.
#include "tests/mpi/harness/call.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static long status_kilobytes(const char *name) {
    char line[200];
    long kilobytes = 0;
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file, "cannot read /proc/self/status");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, name, strlen(name)) == 0)
            kilobytes = strtol(line + strlen(name), NULL, 10);
    fclose(file);
    return kilobytes;
}

// 40 blocks of 8 words, with a word between them.
enum { BLOCKS = 40, ELEMENT_WORDS = 9 * BLOCKS - 1 };

static void add_blocks(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (long element = 0; element < *count; element++)
        for (long block = element * ELEMENT_WORDS; block < (element + 1) * ELEMENT_WORDS;
             block += 9)
            for (long word = block; word < block + 8; word++)
                ((uint64_t *)inout)[word] += ((uint64_t *)in)[word];
}

static void invoke_whole(Collective collective, bool in_place, Argument in, Argument out,
                         MPI_Op op) {
    Shape shape = shapes[collective];
    int size = comm_size(MPI_COMM_WORLD);
    bool is_root = comm_rank(MPI_COMM_WORLD) == 0;
    if (!shape.sends_many && !shape.receives_many)
        in.count = out.count *= size;
    if (in_place && shape.from_root && is_root && collective != BCAST)
        out.address = MPI_IN_PLACE;
    else if (in_place && !shape.from_root && (is_root || !shape.to_root))
        in.address = MPI_IN_PLACE;
    shape_invoke(collective, in, out, op, 0, MPI_COMM_WORLD);
}

// Buffers of TEST_MEGABYTES, under a limit on address space that leaves 32 MiB and a little for the
// library. Only the first word of the result is looked at; other topics check values.
TOPIC(bounded_memory) {
    size_t bytes = (size_t)harness_setting("TEST_MEGABYTES", 128) << 20;
    int size = comm_size(MPI_COMM_WORLD), places[BLOCKS], counts[MOST_RANKS], starts[MOST_RANKS];
    int count = (int)(bytes / sizeof(uint64_t) / ELEMENT_WORDS / size);
    for (int index = 0; index < BLOCKS; index++)
        places[index] = 9 * index;
    for (int peer = 0; peer < size; peer++) {
        counts[peer] = count;
        starts[peer] = peer * count;
    }
    MPI_Datatype type;
    MPI_Op op;
    MPI_Type_create_indexed_block(BLOCKS, 8, places, MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_blocks, true, &op);
    uint64_t *in = calloc(bytes, 1), *out = calloc(bytes, 1);
    CHECK(in && out, "out of memory");
    call_check_comm(MPI_COMM_WORLD);
    struct rlimit before, limit;
    getrlimit(RLIMIT_AS, &before);
    limit = (struct rlimit){(status_kilobytes("VmSize:") << 10) + (34 << 20), before.rlim_max};
    setrlimit(RLIMIT_AS, &limit);
    FOR_EACH_COLLECTIVE(collective) {
        for (int in_place = 0; in_place < 2 && collective != BARRIER && collective < ALLTOALLW;
             in_place++) {
            for (int peer = 0; peer < size; peer++)
                in[(long)starts[peer] * ELEMENT_WORDS] = out[(long)starts[peer] * ELEMENT_WORDS] =
                    5;
            invoke_whole(collective, in_place,
                         (Argument){in, count, type, counts, .displacements = starts},
                         (Argument){out, count, type, counts, .displacements = starts}, op);
            bool is_sum = shapes[collective].folds &&
                          (collective != REDUCE || comm_rank(MPI_COMM_WORLD) == 0);
            CHECK(*out == (is_sum ? 5U * size : 5U), "%s is wrong", shapes[collective].name);
        }
    }
    setrlimit(RLIMIT_AS, &before);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
    free(in);
    free(out);
}

enum { STACK_BYTES = 1 << 20, PAINT = 0x5A };
static _Alignas(4096) unsigned char stack[STACK_BYTES];

static int invoke_measured(Collective collective, Argument send, Argument receive, MPI_Op op,
                           int root, MPI_Comm comm) {
    unsigned char *frame = __builtin_frame_address(0);
    memset(stack, PAINT, frame - stack - 512);
    int code = shape_invoke(collective, send, receive, op, root, comm);
    unsigned char *deepest = stack;
    while (*deepest == PAINT)
        deepest++;
    CHECK(frame - deepest <= 16 << 10, "%s used %td bytes of stack", shapes[collective].name,
          frame - deepest);
    return code;
}

static void *call_on_painted_stack(void *unused) {
    for (int turn = 0; turn < 2 * LAYOUT_COUNT; turn++)
        call_check_each((Call){.comm = MPI_COMM_WORLD,
                               .count = turn % 2 ? 9001 : 3,
                               .in_place = turn % 3 == 0,
                               .fold = turn % FOLD_COUNT,
                               .send_layout = turn / 2,
                               .receive_layout = (turn / 2 + 2) % LAYOUT_COUNT,
                               .invoke = invoke_measured});
    static struct {
        double value;
        int index;
    } pairs[9001];
    invoke_measured(ALLREDUCE, (Argument){.address = MPI_IN_PLACE},
                    (Argument){pairs, COUNT_OF(pairs), .type = MPI_DOUBLE_INT}, MPI_MAXLOC, 0,
                    MPI_COMM_WORLD);
    return unused;
}

// Needs TEST_THREADS=1.
TOPIC(bounded_stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    CHECK(pthread_create(&thread, &attributes, call_on_painted_stack, NULL) == 0, "no thread");
    pthread_join(thread, NULL);
}

enum { ROWS = 500, COLUMNS = 4000 };

static void add_columns(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (long row = 0; row < ROWS; row++)
        for (long column = 0; column < *count; column++)
            ((double *)inout)[row * COLUMNS + column] += ((double *)in)[row * COLUMNS + column];
}

// An element spans the whole matrix, so room for operands must not be mapped anew for each chunk.
TOPIC(reduced_columns) {
    static double cells[ROWS * COLUMNS];
    MPI_Datatype strided, column;
    MPI_Op op;
    MPI_Type_vector(ROWS, 1, COLUMNS, MPI_DOUBLE, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(double), &column);
    MPI_Type_commit(&column);
    MPI_Op_create(add_columns, true, &op);
    for (int cell = 0; cell < COUNT_OF(cells); cell++)
        cells[cell] = cell;
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    MPI_Allreduce(MPI_IN_PLACE, cells, COLUMNS, column, op, MPI_COMM_WORLD);
    getrusage(RUSAGE_SELF, &after);
    CHECK(after.ru_minflt - before.ru_minflt < 20L * ROWS, "%ld page faults",
          after.ru_minflt - before.ru_minflt);
    for (int cell = 0, size = comm_size(MPI_COMM_WORLD); cell < COUNT_OF(cells); cell++)
        CHECK(cells[cell] == (double)cell * size, "cell %d is wrong", cell);
    MPI_Op_free(&op);
    MPI_Type_free(&column);
    MPI_Type_free(&strided);
}
