// Datatypes nested at random from every constructor. Beside each type, the test builds the list of
// bytes that it covers, in the order in which they are sent.
#include "tests/mpi/harness/harness.h"

#include <string.h>

enum { MOST_PARTS = 20, MOST_BYTES = 4096, REACH = 1 << 17 };

typedef struct {
    MPI_Datatype type;
    MPI_Aint extent;
    int bytes;
    MPI_Aint offsets[MOST_BYTES];
} Map;

typedef enum {
    CONTIGUOUS,
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    BLOCK,
    STRUCT,
    SUBARRAY,
    RESIZED,
    DUPLICATE,
    KIND_COUNT
} Kind;

// Counts on when the list is full, so that the caller can tell.
static void map_append(Map *map, const Map *part, int count, MPI_Aint start) {
    for (int byte = 0; byte < count * part->bytes; byte++, map->bytes++)
        if (map->bytes < MOST_BYTES && part->bytes <= MOST_BYTES)
            map->offsets[map->bytes] =
                start + byte / part->bytes * part->extent + part->offsets[byte % part->bytes];
}

static void map_of_basic(Map *map, uint32_t *state) {
    const MPI_Datatype types[] = {MPI_CHAR,   MPI_SHORT,     MPI_INT,
                                  MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
    MPI_Datatype type = types[draw(state, COUNT_OF(types))];
    MPI_Type_dup(type, &map->type);
    MPI_Type_size(type, &map->bytes);
    for (int byte = 0; byte < map->bytes; byte++)
        map->offsets[byte] = byte + (type == MPI_SHORT_INT && byte >= 2 ? 2 : 0);
}

static void map_of_blocks(Map *map, const Map *part, Kind kind, uint32_t *state) {
    int count = 1 + draw(state, draw(state, 4) ? 3 : MOST_PARTS);
    int lengths[MOST_PARTS], places[MOST_PARTS], length = 1 + draw(state, 2),
                                                 turn = draw(state, count);
    MPI_Aint addresses[MOST_PARTS];
    MPI_Datatype types[MOST_PARTS];
    for (int block = 0; block < count; block++) {
        lengths[block] = kind == BLOCK ? length : draw(state, 3);
        places[block] = ((block + turn) % count - 1) * 2;
        addresses[block] = places[block] * part->extent;
        types[block] = part->type;
    }
    lengths[0] = length;
    for (int block = 0; block < count; block++)
        map_append(map, part, lengths[block], addresses[block]);
    if (kind == INDEXED)
        MPI_Type_indexed(count, lengths, places, part->type, &map->type);
    else if (kind == HINDEXED)
        MPI_Type_create_hindexed(count, lengths, addresses, part->type, &map->type);
    else if (kind == BLOCK)
        MPI_Type_create_indexed_block(count, length, places, part->type, &map->type);
    else
        MPI_Type_create_struct(count, lengths, addresses, types, &map->type);
}

static void map_of_subarray(Map *map, const Map *part, uint32_t *state) {
    int sizes[2], lengths[2], starts[2], fast = draw(state, 2), slow = !fast;
    for (int axis = 0; axis < 2; axis++) {
        lengths[axis] = 1 + draw(state, 3);
        starts[axis] = draw(state, 2);
        sizes[axis] = starts[axis] + lengths[axis] + draw(state, 2);
    }
    for (int line = starts[slow]; line < starts[slow] + lengths[slow]; line++)
        map_append(map, part, lengths[fast], (line * sizes[fast] + starts[fast]) * part->extent);
    MPI_Type_create_subarray(2, sizes, lengths, starts, fast ? MPI_ORDER_C : MPI_ORDER_FORTRAN,
                             part->type, &map->type);
}

static void map_of_repeats(Map *map, const Map *part, Kind kind, uint32_t *state) {
    bool strided = kind == VECTOR || kind == HVECTOR;
    int count = strided ? 1 + draw(state, 4) : 1, length = kind >= RESIZED ? 1 : 1 + draw(state, 3);
    int stride = (length + draw(state, 2)) * (draw(state, 4) ? 1 : -1);
    for (int block = 0; block < count; block++)
        map_append(map, part, length, (MPI_Aint)block * stride * part->extent);
    if (kind == CONTIGUOUS)
        MPI_Type_contiguous(length, part->type, &map->type);
    else if (kind == VECTOR)
        MPI_Type_vector(count, length, stride, part->type, &map->type);
    else if (kind == HVECTOR)
        MPI_Type_create_hvector(count, length, stride * part->extent, part->type, &map->type);
    else if (kind == RESIZED)
        MPI_Type_create_resized(part->type, -8, part->extent + 8, &map->type);
    else
        MPI_Type_dup(part->type, &map->type);
}

// No byte is covered twice, since blocks are whole extents apart.
static void map_draw(Map *map, int depth, uint32_t *state) {
    map->bytes = 0;
    if (depth == 0) {
        map_of_basic(map, state);
    } else {
        Map part;
        map_draw(&part, depth - 1, state);
        Kind kind = part.bytes > MOST_BYTES ? DUPLICATE : draw(state, KIND_COUNT);
        if (kind == SUBARRAY)
            map_of_subarray(map, &part, state);
        else if (kind >= INDEXED && kind <= STRUCT)
            map_of_blocks(map, &part, kind, state);
        else
            map_of_repeats(map, &part, kind, state);
        MPI_Type_free(&part.type);
    }
    MPI_Aint lower;
    MPI_Type_get_extent(map->type, &lower, &map->extent);
}

static Map drawn;
static unsigned char memory[2 * REACH], image[2 * REACH];

static MPI_Aint drawn_offset(int byte) {
    return byte / drawn.bytes * drawn.extent + drawn.offsets[byte % drawn.bytes];
}

static void memory_reset(void) {
    memset(memory, comm_rank(MPI_COMM_WORLD), sizeof memory);
    memcpy(image, memory, sizeof image);
}

// Ranks take turns to use packed bytes, the type, and the type at an absolute address.
static void broadcast_check(int count, int seed) {
    enum { PACKED, RELATIVE, ABSOLUTE };
    int rank = comm_rank(MPI_COMM_WORLD), root = seed % comm_size(MPI_COMM_WORLD);
    int form = (int)(mix(seed, rank) % 3);
    memory_reset();
    for (int byte = 0; byte < count * drawn.bytes; byte++)
        image[REACH + (form == PACKED ? byte : drawn_offset(byte))] =
            (unsigned char)mix(seed, byte);
    if (rank == root)
        memcpy(memory, image, sizeof memory);
    MPI_Aint address;
    MPI_Datatype absolute;
    MPI_Get_address(memory + REACH, &address);
    MPI_Type_create_hindexed(1, &count, &address, drawn.type, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Bcast(form == ABSOLUTE ? MPI_BOTTOM : memory + REACH,
              (int[]){count * drawn.bytes, count, 1}[form],
              (MPI_Datatype[]){MPI_PACKED, drawn.type, absolute}[form], root, MPI_COMM_WORLD);
    MPI_Type_free(&absolute);
    CHECK(memcmp(memory, image, sizeof memory) == 0, "rank %d has %d elements of type %d wrong",
          rank, count, seed);
}

static void add_bytes(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(*type == drawn.type, "the user operation was given another type");
    for (int byte = 0; byte < *count * drawn.bytes; byte++)
        ((unsigned char *)inout)[drawn_offset(byte)] += ((unsigned char *)in)[drawn_offset(byte)];
}

static void reduction_check(int count, int seed, MPI_Op add) {
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    memory_reset();
    for (int byte = 0; byte < count * drawn.bytes; byte++) {
        memory[REACH + drawn_offset(byte)] = (unsigned char)(mix(seed, byte) * (rank + 1));
        image[REACH + drawn_offset(byte)] =
            (unsigned char)(mix(seed, byte) * (size * (size + 1) / 2));
    }
    MPI_Allreduce(MPI_IN_PLACE, memory + REACH, count, drawn.type, add, MPI_COMM_WORLD);
    CHECK(memcmp(memory, image, sizeof memory) == 0, "the sum of %d of type %d is wrong", count,
          seed);
}

TOPIC(nested_types) {
    MPI_Op add;
    MPI_Op_create(add_bytes, true, &add);
    for (int seed = 0; seed < harness_setting("TEST_TYPES", 300); seed++) {
        uint32_t state = mix(seed, 9);
        map_draw(&drawn, 1 + draw(&state, 4), &state);
        MPI_Type_commit(&drawn.type);
        int most = (int)(REACH / 2 / drawn.extent) - 1;
        if (drawn.bytes <= MOST_BYTES && most > 4) {
            int count = 1 + draw(&state, draw(&state, 2) ? 3 : most);
            broadcast_check(count, seed);
            reduction_check(count, seed, add);
        }
        MPI_Type_free(&drawn.type);
    }
    MPI_Op_free(&add);
}
