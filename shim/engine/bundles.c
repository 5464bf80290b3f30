#include "shim/engine/bundles.h"

#include "base/hash.h"
#include "base/memory.h"
#include "shim/job/job.h"

#include <stdlib.h>

enum {
    /* Blocks are short up to the first size; between small nodes up to the second, while a bundle
     * stays within the third. */
    SHORT_BYTES = 8 << 10,
    SHORT_MAX_BYTES = 32 << 10,
    BUNDLE_BYTES = 128 << 10,
    ROOM_BYTES = 8 << 20,
    /* TCP sends this much without waiting for its receiver. */
    EAGER_PIECE_BYTES = 60 << 10,
};

typedef uint32_t Length;
static const Length LONG_BLOCK = UINT32_MAX;

/* Fresh pages would cost more than the rest of a call, so the last one is kept. */
typedef struct Workspace {
    size_t bytes;
    alignas(16) char memory[];
} Workspace;

static _Atomic(Workspace *) spare;

static const int *members_of(const Bundles *bundles, int node) {
    return bundles->topology->members + bundles->topology->first[node];
}

/* The rank of `node` that deals with `other`. */
static int agent_of(const Bundles *bundles, int node, int other) {
    const Operands *operands = bundles->operands;
    if (collective_in(operands->collective, ROOTED) &&
        bundles->topology->node_of[operands->root] == node)
        return operands->root;
    return members_of(bundles, node)[(node + other) % topology_node_size(bundles->topology, node)];
}

static bool has_block(const Bundles *bundles, int source, int target) {
    const Operands *operands = bundles->operands;
    if (collective_has(operands->collective, TO_ROOT))
        return target == operands->root && source != target;
    return source != target &&
           (source == operands->root || !collective_has(operands->collective, FROM_ROOT));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their last argument. */
/* The other nodes that `agent` deals with. */
#define FOR_EACH_SERVED(bundles, agent, other)                           \
    for (int other = 0; (other) < (bundles)->topology->nodes; (other)++) \
        if ((other) != (bundles)->node && agent_of(bundles, (bundles)->node, other) == (agent))

#define FOR_EACH_MEMBER(bundles, node, member)                         \
    for (const int *member = members_of(bundles, node),                \
                   *end_of_##member = members_of(bundles, (node) + 1); \
         (member) < end_of_##member; (member)++)

/* NOLINTEND(bugprone-macro-parentheses) */

static size_t entry_room(const Bundles *bundles, int source, int target) {
    return has_block(bundles, source, target) ? sizeof(Length) + bundles->short_bytes : 0;
}

/* The most that the entries between a rank and the ranks of a node can take. */
static size_t room_with(const Bundles *bundles, int rank, int node, bool rank_sends) {
    size_t bytes = 0;
    FOR_EACH_MEMBER(bundles, node, member)
    bytes += rank_sends ? entry_room(bundles, rank, *member) : entry_room(bundles, *member, rank);
    return bytes;
}

static char *pack_entry(Bundles *bundles, int target, char *next) {
    if (!has_block(bundles, bundles->state->rank, target))
        return next;
    Buffer block = blocks_for(&bundles->operands->send, target);
    Length length = block.bytes <= bundles->short_bytes ? (Length)block.bytes : LONG_BLOCK;
    size_t bytes = length == LONG_BLOCK ? 0 : length;
    bundles->has_long |= length == LONG_BLOCK;
    memcpy(next, &length, sizeof length);
    buffer_read(&block, 0, bytes, next + sizeof length);
    return next + sizeof length + bytes;
}

/* Takes the next entry of a bundle, and returns the length of its bytes. */
static size_t read_entry(const Bundles *bundles, const char **unread, bool *is_long) {
    Length length;
    memcpy(&length, *unread, sizeof length);
    *is_long = length > bundles->short_bytes;
    size_t bytes = *is_long ? 0 : length;
    *unread += sizeof length + bytes;
    return bytes;
}

static void pass_entry(const Bundles *bundles, const char **unread, Buffer *bundle) {
    const char *entry = *unread;
    bool is_long;
    size_t bytes = sizeof(Length) + read_entry(bundles, unread, &is_long);
    copy_bytes(bundle->address + bundle->bytes, entry, bytes);
    bundle->bytes += bytes;
}

/* Nothing in place of something means that a rank has skipped a call, or has its counts wrong. */
static void unpack_entry(Bundles *bundles, int source, const char **unread) {
    if (!has_block(bundles, source, bundles->state->rank))
        return;
    Buffer block = blocks_for(&bundles->operands->receive, source);
    const char *data = *unread + sizeof(Length);
    bool *is_long = &bundles->is_long[source];
    size_t bytes = read_entry(bundles, unread, is_long);
    bundles->has_long |= *is_long;
    bool is_one_sided = (block.bytes > 0) != (bytes > 0 || *is_long);
    if (!buffer_write(&block, 0, bytes, data) || is_one_sided)
        bundles->faults |= FAULT_TRUNCATED;
}

static void add_partner(Bundles *bundles, int rank, Buffer out, Buffer in) {
    int index = bundles->partner_count++;
    bundles->partners[index] = rank;
    bundles->out[index] = out;
    bundles->in[index] = in;
}

static void prepare_collecting(Bundles *bundles) {
    char *out = bundles->out_room, *in = bundles->in_room;
    int rank = bundles->state->rank;
    FOR_EACH_MEMBER(bundles, bundles->node, peer) {
        char *end = pack_entry(bundles, *peer, out);
        FOR_EACH_SERVED(bundles, *peer, other)
        FOR_EACH_MEMBER(bundles, other, target)
        end = pack_entry(bundles, *target, end);
        size_t room = entry_room(bundles, *peer, rank);
        FOR_EACH_SERVED(bundles, rank, other)
        room += room_with(bundles, *peer, other, true);
        add_partner(bundles, *peer, buffer_plain(out, end - out), buffer_plain(in, room));
        out = end;
        in += room;
    }
}

/* The entries of a swapped bundle are in the order of their sources, then of their targets. */
static void prepare_swapping(Bundles *bundles) {
    char *out = bundles->out_room, *in = bundles->in_room;
    const int *members = members_of(bundles, bundles->node);
    for (int place = 0; place < bundles->places; place++)
        unpack_entry(bundles, members[place], &bundles->unread[place]);
    FOR_EACH_SERVED(bundles, bundles->state->rank, other) {
        Buffer bundle = buffer_plain(out, 0);
        size_t room = 0;
        for (int place = 0; place < bundles->places; place++) {
            FOR_EACH_MEMBER(bundles, other, target)
            if (has_block(bundles, members[place], *target))
                pass_entry(bundles, &bundles->unread[place], &bundle);
            room += room_with(bundles, members[place], other, false);
        }
        add_partner(bundles, agent_of(bundles, other, bundles->node), bundle,
                    buffer_plain(in, room));
        out += bundle.bytes;
        in += room;
    }
}

static void prepare_handing_out(Bundles *bundles) {
    char *out = bundles->out_room, *in = bundles->in_room;
    int rank = bundles->state->rank, served = 0;
    FOR_EACH_MEMBER(bundles, bundles->node, peer) {
        size_t room = 0;
        FOR_EACH_SERVED(bundles, *peer, other)
        room += room_with(bundles, rank, other, false);
        add_partner(bundles, *peer, buffer_plain(out, 0), buffer_plain(in, room));
        in += room;
        FOR_EACH_SERVED(bundles, rank, other)
        out += room_with(bundles, *peer, other, false);
    }
    FOR_EACH_SERVED(bundles, rank, other) {
        FOR_EACH_MEMBER(bundles, other, source)
        for (int place = 0; place < bundles->places; place++)
            if (has_block(bundles, *source, bundles->partners[place]))
                pass_entry(bundles, &bundles->unread[served], &bundles->out[place]);
        served++;
    }
}

static void unpack_handed_out(Bundles *bundles) {
    const int *members = members_of(bundles, bundles->node);
    for (int place = 0; place < bundles->places; place++)
        FOR_EACH_SERVED(bundles, members[place], other)
    FOR_EACH_MEMBER(bundles, other, source)
    unpack_entry(bundles, *source, &bundles->unread[place]);
}

static void add_long_partner(Bundles *bundles, int peer, bool is_wanted) {
    const Operands *operands = bundles->operands;
    Buffer out = {0}, in = {0};
    if (is_wanted && has_block(bundles, bundles->state->rank, peer))
        out = blocks_for(&operands->send, peer);
    if (is_wanted && bundles->is_long[peer])
        in = blocks_for(&operands->receive, peer);
    /* A block that is too long for any buffer must still be taken. */
    if (is_wanted && bundles->is_long[peer] && !in.bytes)
        in = buffer_plain(bundles->in_room, 1);
    add_partner(bundles, peer, out.bytes > bundles->short_bytes ? out : (Buffer){0}, in);
}

/* In the order in which `pairwise` takes its peers. */
static void prepare_long_outside(Bundles *bundles) {
    int rank = bundles->state->rank, ranks = bundles->state->size;
    for (int step = 0; step < ranks; step++) {
        int peer = (step + ranks - rank) % ranks;
        add_long_partner(bundles, peer, bundles->topology->node_of[peer] != bundles->node);
    }
}

static void start_transfers(Bundles *bundles, bool in_place) {
    Lane *lane = &bundles->lane;
    lane->count = 0;
    for (int i = 0; i < bundles->partner_count; i++) {
        bool ends_round = bundles->leg == LEG_LONG_OUTSIDE && (i + 1) % PLAN_FAN == 0;
        if (bundles->in[i].bytes || bundles->out[i].bytes) {
            Step step = {STEP_RECEIVE, bundles->partners[i], .range = range_of(i, 1)};
            lane->steps[lane->count++] = step;
            step.kind = STEP_SEND;
            lane->steps[lane->count++] = step;
        }
        if (ends_round)
            lane_end_round(lane);
    }
    const Operands *operands = bundles->operands;
    bundles->transfers =
        (Transfers){lane, &bundles->out_blocks, &bundles->in_blocks, .in_place = in_place};
    if (bundles->leg == LEG_SWAP)
        bundles->transfers.piece_bytes = EAGER_PIECE_BYTES;
    transfers_start(&bundles->transfers, bundles->state, &bundles->state->local,
                    hash_add(signature_of(operands->collective, operands->root), bundles->leg),
                    PLAN_FAN);
}

static void start_messages(Bundles *bundles) {
    bool is_inside = bundles->leg != LEG_SWAP && bundles->leg != LEG_LONG_OUTSIDE;
    bool in_place = bundles->leg >= LEG_LONG_INSIDE && bundles->operands->in_place &&
                    collective_in(bundles->operands->collective, ALLTOALLS);
    for (int i = 0; bundles->leg < LEG_LONG_INSIDE && i < bundles->partner_count; i++)
        bundles->unread[i] = bundles->in[i].address;
    if (is_inside) {
        Buffer *own_in = &bundles->in[bundles->place], *own_out = &bundles->out[bundles->place];
        buffer_read(own_out, 0, own_out->bytes, own_in->address);
        own_in->bytes = own_out->bytes = 0;
    }
    bundles->out_blocks = blocks_listed(bundles->out, bundles->partner_count);
    bundles->in_blocks = blocks_listed(bundles->in, bundles->partner_count);
    bundles->is_in_node = is_inside && bundles->state->channel;
    if (!bundles->is_in_node) {
        start_transfers(bundles, in_place);
        return;
    }
    node_start(&bundles->in_node, bundles->state->channel,
               &(NodeTask){ALLTOALLV, EVERYONE, in_place, &bundles->out_blocks, &bundles->in_blocks,
                           .algorithm = SHM_PAIRS, .crowded = job.oversubscribed});
}

/* Returns false if nothing is left to do. */
static bool start_leg(Bundles *bundles) {
    bundles->partner_count = 0;
    if (bundles->leg == LEG_LONG_INSIDE)
        unpack_handed_out(bundles);
    if (bundles->leg == LEG_COUNT || (bundles->leg == LEG_LONG_INSIDE && !bundles->has_long))
        return false;
    if (bundles->leg == LEG_COLLECT)
        prepare_collecting(bundles);
    else if (bundles->leg == LEG_SWAP)
        prepare_swapping(bundles);
    else if (bundles->leg == LEG_HAND_OUT)
        prepare_handing_out(bundles);
    else if (bundles->leg == LEG_LONG_OUTSIDE)
        prepare_long_outside(bundles);
    else
        FOR_EACH_MEMBER(bundles, bundles->node, peer)
    add_long_partner(bundles, *peer, true);
    start_messages(bundles);
    return true;
}

static void *take_from(char **memory, size_t count, size_t size) {
    void *start = *memory;
    *memory += (count * size + 15) / 16 * 16;
    return start;
}

static void lay_out(Bundles *bundles, size_t room) {
    size_t ranks = bundles->state->size;
    size_t for_each = 2 * sizeof(Buffer) + 2 * sizeof(Step) + sizeof(char *) + sizeof(int) + 1;
    size_t bytes = 2 * room + ranks * for_each + 128;
    Workspace *workspace = atomic_exchange(&spare, NULL);
    if (!workspace || workspace->bytes < bytes) {
        free_large(workspace);
        workspace = reallocate(NULL, sizeof *workspace + bytes, 1);
        workspace->bytes = bytes;
    }
    char *memory = workspace->memory;
    bundles->workspace = workspace;
    bundles->out = take_from(&memory, ranks, sizeof(Buffer));
    bundles->in = take_from(&memory, ranks, sizeof(Buffer));
    bundles->lane.steps = take_from(&memory, 2 * ranks, sizeof(Step));
    bundles->unread = take_from(&memory, ranks, sizeof(char *));
    bundles->partners = take_from(&memory, ranks, sizeof(int));
    bundles->is_long = memset(take_from(&memory, ranks, 1), 0, ranks);
    bundles->out_room = take_from(&memory, room, 1);
    bundles->in_room = memory;
}

void bundles_start(Bundles *bundles, const Communicator *state, const Operands *operands) {
    const Team *team = state->local.team;
    memset(bundles, 0, offsetof(Bundles, in_node));
    bundles->state = state;
    bundles->operands = operands;
    bundles->topology = &team->topology;
    bundles->node = team->topology.node_of[state->rank];
    bundles->place = topology_place(&team->topology, state->rank);
    bundles->places = topology_node_size(&team->topology, bundles->node);
    /* No rank handles more entries than this in a leg. */
    size_t entries = ((size_t)team->topology.nodes + team->largest_node + 1) * team->largest_node;
    size_t wanted = GREATER(BUNDLE_BYTES / team->largest_node / team->largest_node, SHORT_BYTES);
    bundles->short_bytes = LESSER(ROOM_BYTES / entries, LESSER(wanted, SHORT_MAX_BYTES));
    lay_out(bundles, entries * (sizeof(Length) + bundles->short_bytes));
    start_leg(bundles);
}

static bool advance_leg(Bundles *bundles) {
    if (bundles->is_in_node ? !node_advance(&bundles->in_node)
                            : !transfers_advance(&bundles->transfers))
        return false;
    if (bundles->is_in_node)
        bundles->faults |= bundles->in_node.faults;
    else if (bundles->error == MPI_SUCCESS)
        bundles->error = bundles->transfers.error;
    return true;
}

bool bundles_advance(Bundles *bundles) {
    do {
        if (!advance_leg(bundles))
            return false;
        bundles->leg++;
    } while (start_leg(bundles));
    Workspace *older = atomic_exchange(&spare, bundles->workspace);
    if (older)
        free_large(older);
    return true;
}

void bundles_stop(void) {
    free(atomic_exchange(&spare, NULL));
}
