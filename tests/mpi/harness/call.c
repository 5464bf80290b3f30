#include "tests/mpi/harness/call.h"

#include "tests/mpi/harness/guard.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct Trial {
    Call call;
    Shape shape;
    int rank, size, width;
    bool sends, receives; // has such a buffer
    Buffer send, receive;
    uint32_t *values; // room for the longest block
    MPI_Request persistent;
};

static atomic_long tallies[COLLECTIVE_COUNT][FORM_COUNT];

long call_tally(Collective collective, Form form) {
    return tallies[collective][form];
}

// Blocks are named by source and target; a source that sends one block to all has target 0.
static long block_length(const Trial *trial, int source, int target) {
    if (!trial->shape.varies)
        return trial->call.count;
    if (trial->shape.folds)
        source = 0;
    // An exchange in place sends each peer as much as it receives from it.
    uint32_t pair = trial->call.in_place && trial->shape.sends_many && trial->shape.receives_many
                        ? mix(source + target, source * target)
                        : mix(source, target);
    return (long)trial->call.count * (mix(pair, trial->call.seed) % 4);
}

static uint32_t block_key(const Trial *trial, int source, int target) {
    return mix(mix(trial->call.seed, source), target);
}

static const uint32_t *block_values(const Trial *trial, int source, int target) {
    uint32_t key = block_key(trial, source, target);
    for (long index = 0, length = block_length(trial, source, target); index < length; index++)
        trial->values[index] = mix(key, index);
    return trial->values;
}

static const uint32_t *block_folded(const Trial *trial, int sources, int target) {
    block_values(trial, 0, target);
    for (int source = 1; source < sources; source++) {
        uint32_t key = block_key(trial, source, target);
        for (long index = 0, length = block_length(trial, 0, target); index < length; index++)
            trial->values[index] =
                fold_apply(trial->call.fold, trial->width, trial->values[index], mix(key, index));
    }
    return trial->values;
}

static int own_target(const Trial *trial) {
    return trial->shape.sends_many ? trial->rank : 0;
}

static int block_source(const Trial *trial, int block) {
    return trial->shape.from_root ? trial->call.root : block;
}

static void buffer_prepare(const Trial *trial, Buffer *buffer, bool sending, LayoutKind kind) {
    bool many = sending ? trial->shape.sends_many : trial->shape.receives_many;
    // A lone rank's calls stay with the library, and MPICH then ignores the displacement.
    bool displaced = many && trial->shape.varies && !trial->shape.folds && trial->size > 1;
    Blocks blocks = {.count = many ? trial->size : 1};
    long start = 0;
    for (int turn = 0; turn < blocks.count; turn++) {
        // Displacements run backwards from a block that the seed picks, with gaps.
        int block =
            displaced ? (int)((trial->call.seed % 97 + blocks.count - turn) % blocks.count) : turn;
        if (displaced && mix(trial->call.seed + trial->rank, turn) % 3 == 0)
            start += trial->call.count;
        blocks.starts[block] = start;
        blocks.lengths[block] =
            sending ? block_length(trial, trial->rank, block)
                    : block_length(trial, block_source(trial, block), own_target(trial));
        start += blocks.lengths[block];
    }
    buffer_create(buffer, layout_describe(kind, trial->width, trial->call.count), &blocks,
                  trial->call.guarded);
}

static void fill_outgoing(const Trial *trial, Buffer *buffer) {
    for (int block = 0; block < buffer->blocks.count; block++) {
        if (!trial->shape.sends_many && buffer->blocks.count > 1 && block != trial->rank)
            continue;
        buffer_fill(buffer, buffer->blocks.starts[block], buffer->blocks.lengths[block],
                    block_values(trial, trial->rank, trial->shape.sends_many ? block : 0));
    }
}

static void expect_incoming(Trial *trial) {
    Buffer *buffer = &trial->receive;
    int target = own_target(trial);
    if (!trial->shape.folds) {
        for (int block = 0; block < buffer->blocks.count; block++)
            buffer_expect(buffer, buffer->blocks.starts[block], buffer->blocks.lengths[block],
                          block_values(trial, block_source(trial, block), target));
        return;
    }
    int sources = trial->call.collective == SCAN     ? trial->rank + 1
                  : trial->call.collective == EXSCAN ? trial->rank
                                                     : trial->size;
    // What follows the result of a reduce-scatter in place is undefined, as is rank 0's exscan.
    int last = buffer->blocks.count - 1;
    if (last > 0 || sources == 0)
        buffer_ignore(buffer, 0, buffer->blocks.starts[last] + buffer->blocks.lengths[last]);
    if (sources > 0)
        buffer_expect(buffer, 0, block_length(trial, 0, target),
                      block_folded(trial, sources, target));
}

static void trial_prepare(Trial *trial) {
    const Call *call = &trial->call;
    bool is_root = trial->rank == call->root, is_bcast = call->collective == BCAST;
    trial->sends = !is_bcast && (is_root || !trial->shape.from_root);
    trial->receives = is_root || !trial->shape.to_root;
    bool in_place = is_bcast ? is_root : call->in_place && trial->sends && trial->receives;
    if (in_place && trial->shape.from_root && !is_bcast)
        trial->receives = false;
    else if (in_place)
        trial->sends = false;
    if (trial->sends) {
        buffer_prepare(trial, &trial->send, true, call->send_layout);
        fill_outgoing(trial, &trial->send);
        if (call->guarded)
            guard_make_read_only(trial->send.memory, trial->send.bytes);
    }
    if (trial->receives) {
        buffer_prepare(trial, &trial->receive, in_place && trial->shape.folds,
                       call->receive_layout);
        if (in_place)
            fill_outgoing(trial, &trial->receive);
        if (in_place && is_bcast && call->guarded)
            guard_make_read_only(trial->receive.memory, trial->receive.bytes);
    }
}

static Argument garbage(bool in_place) {
    Argument argument;
    memset(&argument, 0xA5, sizeof argument);
    if (in_place)
        argument.address = MPI_IN_PLACE;
    return argument;
}

static int invoke(const Call *call, MPI_Request *request, Argument send, Argument receive,
                  MPI_Op op) {
    if (call->invoke)
        return call->invoke(call->collective, send, receive, op, call->root, call->comm);
    return shape_start(call->form, request, call->collective, send, receive, op, call->root,
                       call->comm);
}

// A user operation is freed as soon as the call has it.
static int trial_invoke(const Trial *trial, MPI_Request *request) {
    const Call *call = &trial->call;
    bool is_root = trial->rank == call->root;
    Argument send =
        trial->sends ? trial->send.argument : garbage(is_root || !trial->shape.from_root);
    Argument receive = trial->receives ? trial->receive.argument : garbage(is_root);
    if (!trial->shape.folds)
        return invoke(call, request, send, receive, MPI_OP_NULL);
    const Buffer *whole = trial->sends ? &trial->send : &trial->receive;
    void *result = receive.address;
    receive = whole->argument;
    receive.address = result;
    MPI_Op op = fold_create(call->fold, &whole->layout);
    int status = invoke(call, request, send, receive, op);
    fold_free(call->fold, &op);
    return status;
}

static void trial_finish(const Trial *trial, Buffer *buffer, const char *role) {
    const Call *call = &trial->call;
    long byte = buffer_compare(buffer);
    CHECK(byte < 0,
          "%s in form %d, rank %d of %d: byte %ld of the %s buffer is 0x%02x, not 0x%02x (root %d, "
          "%d values "
          "of %d bytes, layout %d, fold %d, in place %d, seed %u)",
          trial->shape.name, call->form, trial->rank, trial->size, byte - buffer->origin, role,
          buffer->memory[byte], buffer->image[byte], call->root, call->count, trial->width,
          buffer->layout.kind, call->fold, call->in_place, call->seed);
    buffer_free(buffer);
}

Trial *call_start(Call call, MPI_Request *request) {
    Shape shape = shapes[call.collective];
    // A lone rank's calls stay with the library, whose other forms read arguments that do not
    // count.
    if (comm_size(call.comm) == 1)
        call.form = FORM_BLOCKING;
    if (shapes[call.collective].varies && !VARIES_IN_ALL_FORMS)
        call.form = FORM_BLOCKING;
    // MPICH's own scans overrun their scratch for types with a lower bound.
    bool needs_plain = call.fold == FOLD_PREDEFINED ||
                       (call.collective >= SCAN && call.send_layout >= LAYOUT_ABOVE);
    if (shape.folds && (needs_plain || call.send_layout >= LAYOUT_BOTTOM))
        call.send_layout = LAYOUT_PLAIN;
    if (shape.folds)
        call.receive_layout = call.send_layout;
    Trial *trial = malloc(sizeof *trial);
    uint32_t *values = calloc(3 * (size_t)call.count + 1, sizeof *values);
    CHECK(trial && values, "out of memory");
    *trial = (Trial){call,
                     shape,
                     comm_rank(call.comm),
                     comm_size(call.comm),
                     .width = call.narrow ? 1 : 4,
                     .values = values,
                     .persistent = MPI_REQUEST_NULL};
    CHECK(trial->size <= MOST_RANKS, "the harness serves at most %d ranks", MOST_RANKS);
    if (call.collective != BARRIER)
        trial_prepare(trial);
    *request = MPI_REQUEST_NULL;
    int status = trial_invoke(trial, request);
    CHECK(status == MPI_SUCCESS, "%s returned %d", shape.name, status);
    if (call.form == FORM_PERSISTENT) {
        trial->persistent = *request;
        MPI_Start(request);
    }
    return trial;
}

void call_finish(Trial *trial) {
    if (trial->persistent != MPI_REQUEST_NULL)
        MPI_Request_free(&trial->persistent);
    if (trial->sends)
        trial_finish(trial, &trial->send, "send");
    if (trial->receives) {
        expect_incoming(trial);
        trial_finish(trial, &trial->receive, "receive");
    }
    if (trial->rank == 0 && trial->size > 1)
        tallies[trial->call.collective][trial->call.form]++;
    free(trial->values);
    free(trial);
}

void call_check(Call call) {
    if (call.form == FORM_BLOCKING && !call.invoke)
        call.form = harness_setting("TEST_FORM", FORM_BLOCKING);
    MPI_Request request;
    Trial *trial = call_start(call, &request);
    if (call.form != FORM_BLOCKING)
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    call_finish(trial);
}
