#include "shim/data/buffer.h"

#include "base/memory.h"
#include "shim/job.h"

#include <limits.h>
#include <pthread.h>

enum { GIBIBYTE = 1 << 30, BATCH_BYTES = 8 << 10 };

MPI_Datatype bytes_type_create(size_t bytes, int *count) {
    *count = bytes <= INT_MAX ? (int)bytes : 1;
    if (bytes <= INT_MAX)
        return MPI_BYTE;
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_BYTE}, type;
    int lengths[2] = {(int)(bytes / GIBIBYTE), (int)(bytes % GIBIBYTE)};
    MPI_Aint places[2] = {0, (MPI_Aint)(bytes - bytes % GIBIBYTE)};
    PMPI_Type_contiguous(GIBIBYTE, MPI_BYTE, &parts[0]);
    PMPI_Type_create_struct(2, lengths, places, parts, &type);
    library.Type_free(&parts[0]);
    PMPI_Type_commit(&type);
    return type;
}

void bytes_type_free(MPI_Datatype type) {
    if (type != MPI_BYTE)
        library.Type_free(&type);
}

/* MPI_Pack counts bytes in an int; a message has no such limit. */
static void send_to_self(char *address, int count, const Layout *layout, char *packed, bool pack) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int length;
    MPI_Datatype bytes = bytes_type_create(count * layout->size, &length);
    pthread_mutex_lock(&lock);
    job_require(PMPI_Sendrecv(
        pack ? address : packed, pack ? count : length, pack ? layout->type : bytes, job.rank,
        TAG_TO_SELF, pack ? packed : address, pack ? length : count, pack ? bytes : layout->type,
        job.rank, TAG_TO_SELF, job.comm, MPI_STATUS_IGNORE));
    pthread_mutex_unlock(&lock);
    bytes_type_free(bytes);
}

static void pack_by_library(char *address, int count, MPI_Datatype type, char *packed, int bytes,
                            bool pack) {
    int position = 0;
    if (pack)
        job_require(PMPI_Pack(address, count, type, packed, bytes, &position, job.comm));
    else
        job_require(PMPI_Unpack(packed, bytes, &position, address, count, type, job.comm));
}

/* MPICH's MPI_Pack refuses MPI_BOTTOM, so the elements are described from another address. */
static void pack_from_bottom(int count, MPI_Datatype type, char *packed, int bytes, bool pack) {
    MPI_Aint back = -(MPI_Aint)packed;
    MPI_Datatype moved;
    PMPI_Type_create_hindexed(1, &count, &back, type, &moved);
    PMPI_Type_commit(&moved);
    pack_by_library(packed, 1, moved, packed, bytes, pack);
    library.Type_free(&moved);
}

static void walk_opaque(const Layout *layout, char *address, size_t elements, char *packed,
                        bool pack) {
    while (elements) {
        int count = (int)LESSER(elements, GREATER(GIBIBYTE / layout->size, 1));
        size_t bytes = count * layout->size;
        if (bytes > INT_MAX)
            send_to_self(address, count, layout, packed, pack);
        else if (address == MPI_BOTTOM)
            pack_from_bottom(count, layout->type, packed, (int)bytes, pack);
        else
            pack_by_library(address, count, layout->type, packed, (int)bytes, pack);
        address = address_plus(address, count * layout->extent);
        packed += bytes;
        elements -= count;
    }
}

/* Pieces at regular distances on one side of a copy. */
typedef struct {
    char *start;
    MPI_Aint stride;
} Strided;

static inline __attribute__((always_inline)) void copy_each(Strided to, Strided from, size_t bytes,
                                                            size_t count) {
    for (MPI_Aint i = 0; i < (MPI_Aint)count; i++)
        memcpy(to.start + i * to.stride, from.start + i * from.stride, bytes);
}

/* With a constant size, a piece is a move or two instead of a call. */
static void copy_pieces(Strided spread, Strided packed, size_t bytes, size_t count, bool pack) {
    Strided to = pack ? packed : spread, from = pack ? spread : packed;
    if (bytes == 4)
        copy_each(to, from, 4, count);
    else if (bytes == 8)
        copy_each(to, from, 8, count);
    else if (bytes == 12)
        copy_each(to, from, 12, count);
    else if (bytes == 16)
        copy_each(to, from, 16, count);
    else if (bytes == 32)
        copy_each(to, from, 32, count);
    else
        copy_each(to, from, bytes, count);
}

/* Bytes `offset` to `end` of one run. */
static void walk_run(const Run *run, char *element, size_t offset, size_t end, char *packed,
                     bool pack) {
    while (offset < end) {
        size_t piece = offset / run->bytes, skip = offset % run->bytes;
        size_t bytes = LESSER(run->bytes - skip, end - offset);
        size_t count = bytes == run->bytes ? (end - offset) / bytes : 1;
        char *start = address_plus(element, run->offset + (MPI_Aint)piece * run->stride) + skip;
        copy_pieces((Strided){start, run->stride}, (Strided){packed, (MPI_Aint)bytes}, bytes, count,
                    pack);
        offset += bytes * count;
        packed += bytes * count;
    }
}

/* Bytes `offset` to `end` of one element. */
static void walk_element(const Layout *layout, char *element, size_t offset, size_t end,
                         char *packed, bool pack) {
    size_t first = 0;
    for (const Run *run = layout->run; first < end; run++) {
        size_t last = first + run->bytes * run->repeat, from = GREATER(first, offset);
        if (from < last)
            walk_run(run, element, from - first, LESSER(last, end) - first,
                     packed + (from - offset), pack);
        first = last;
    }
}

/* Many small elements go piece by piece across all of them, which makes the inner loop long. */
static void walk_across(const Layout *layout, char *first, size_t count, char *packed, bool pack) {
    for (const Run *run = layout->run; run < layout->run + layout->runs; run++) {
        for (MPI_Aint piece = 0; piece < (MPI_Aint)run->repeat; piece++) {
            copy_pieces(
                (Strided){address_plus(first, run->offset + piece * run->stride), layout->extent},
                (Strided){packed, (MPI_Aint)layout->size}, run->bytes, count, pack);
            packed += run->bytes;
        }
    }
}

OUT_OF_LINE void buffer_walk(const Buffer *buffer, size_t offset, size_t bytes, char *packed,
                             bool to_packed) {
    const Layout *layout = buffer->layout;
    size_t size = layout->size;
    for (size_t end = offset + bytes, taken; offset < end; offset += taken, packed += taken) {
        char *element = address_plus(buffer->address, (MPI_Aint)(offset / size) * layout->extent);
        size_t skip = offset % size, count = LESSER(end - offset, BATCH_BYTES) / size;
        if (layout->opaque) {
            taken = bytes;
            walk_opaque(layout, element, bytes / size, packed, to_packed);
        } else if (skip == 0 && count >= 8) {
            taken = count * size;
            walk_across(layout, element, count, packed, to_packed);
        } else {
            taken = LESSER(size - skip, end - offset);
            walk_element(layout, element, skip, skip + taken, packed, to_packed);
        }
    }
}

OUT_OF_LINE static bool copy_between_layouts(const Buffer *to, const Buffer *from, size_t offset,
                                             size_t bytes) {
    char batch[BATCH_BYTES];
    for (size_t end = offset + bytes; offset < end; offset += sizeof batch) {
        size_t length = LESSER(sizeof batch, end - offset);
        buffer_read(from, offset, length, batch);
        if (!buffer_write(to, offset, length, batch))
            return false;
    }
    return true;
}

bool buffer_copy(const Buffer *to, const Buffer *from, size_t offset, size_t bytes) {
    if (!bytes || (to->address == from->address && to->layout == from->layout))
        return true;
    if (!from->layout)
        return buffer_write(to, offset, bytes, from->address + offset);
    if (to->layout || offset + bytes > to->bytes)
        return copy_between_layouts(to, from, offset, bytes);
    buffer_read(from, offset, bytes, to->address + offset);
    return true;
}
