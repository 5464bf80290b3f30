#include "tests/mpi/harness/buffer.h"

#include "tests/mpi/harness/guard.h"

#include <stdlib.h>
#include <string.h>

uint32_t value_load(const void *address, int width) {
    return width == 1 ? *(const uint8_t *)address : *(const uint32_t *)address;
}

void value_store(void *address, int width, uint32_t value) {
    if (width == 1)
        *(uint8_t *)address = (uint8_t)value;
    else
        *(uint32_t *)address = value;
}

static void buffer_measure(Buffer *buffer) {
    const Layout *layout = &buffer->layout;
    long end = 0;
    for (int block = 0; block < buffer->blocks.count; block++) {
        long start = buffer->blocks.starts[block], length = buffer->blocks.lengths[block];
        end = start + length > end ? start + length : end;
        buffer->counts[block] = layout_elements(layout, length);
        buffer->displacements[block] = layout_elements(layout, start);
    }
    bool backwards = layout->step < 0;
    long low = layout_offset(layout, backwards ? layout->group - 1 : 0);
    long high = end ? layout_offset(layout, end - (backwards ? layout->group : 1)) : low;
    // An odd number of values, so that buffers are aligned for their type and no further.
    long margin = buffer->guarded ? 0 : 17L * layout->width;
    buffer->origin = margin - low;
    buffer->bytes = (size_t)(high - low + layout->width + 2 * margin);
}

void buffer_create(Buffer *buffer, Layout layout, const Blocks *blocks, bool guarded) {
    *buffer = (Buffer){.layout = layout, .blocks = *blocks, .guarded = guarded};
    buffer_measure(buffer);
    buffer->memory = guarded ? guard_allocate(buffer->bytes) : malloc(buffer->bytes);
    buffer->image = malloc(buffer->bytes);
    CHECK(buffer->memory && buffer->image, "cannot allocate %zu bytes", buffer->bytes);
    // A background for each rank exposes holes that were copied from a peer.
    int background = 0x80 + comm_rank(MPI_COMM_WORLD);
    memset(buffer->memory, background, buffer->bytes);
    memset(buffer->image, background, buffer->bytes);
    void *address = layout_commit(&buffer->layout, buffer->memory + buffer->origin);
    buffer->argument = (Argument){address,        buffer->counts[0],     buffer->layout.type,
                                  buffer->counts, buffer->displacements, buffer->places,
                                  buffer->types};
    for (int block = 0; block < blocks->count; block++) {
        buffer->places[block] =
            (int)(blocks->starts[block] / layout.group * layout.extent * layout.width);
        buffer->types[block] = buffer->layout.type;
    }
}

void buffer_free(Buffer *buffer) {
    layout_free(&buffer->layout);
    if (buffer->guarded)
        guard_free(buffer->memory, buffer->bytes);
    else
        free(buffer->memory);
    free(buffer->image);
}

static void store_all(const Buffer *buffer, unsigned char *bytes, long start, long length,
                      const uint32_t *values) {
    const Layout layout = buffer->layout;
    bytes += buffer->origin;
    for (long index = 0; index < length; index++)
        value_store(bytes + layout_offset(&layout, start + index), layout.width, values[index]);
}

void buffer_expect(Buffer *buffer, long start, long length, const uint32_t *values) {
    store_all(buffer, buffer->image, start, length, values);
}

void buffer_fill(Buffer *buffer, long start, long length, const uint32_t *values) {
    store_all(buffer, buffer->image, start, length, values);
    store_all(buffer, buffer->memory, start, length, values);
}

void buffer_ignore(Buffer *buffer, long start, long length) {
    for (long index = start; index < start + length; index++) {
        long offset = buffer->origin + layout_offset(&buffer->layout, index);
        memcpy(buffer->image + offset, buffer->memory + offset, (size_t)buffer->layout.width);
    }
}

long buffer_compare(const Buffer *buffer) {
    if (memcmp(buffer->memory, buffer->image, buffer->bytes) == 0)
        return -1;
    long byte = 0;
    while (buffer->memory[byte] == buffer->image[byte])
        byte++;
    return byte;
}
