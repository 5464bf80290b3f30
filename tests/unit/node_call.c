#include "tests/unit/node_call.h"

#include "base/hash.h"
#include "shim/shm/brief.h"
#include "shim/shm/node.h"
#include "shim/shm/stall.h"
#include "tests/unit/support.h"

// One rank's way through the calls on one communicator.
typedef struct {
    const Machine *machine;
    Channel *channel;
    const NodeCall *call;
    int index;
    uint32_t key;
    enum { IDLE, BRIEF, GENERAL } way;
    uint32_t *input, *output;
    int *layout; // counts and displacements of both sides
    Blocks send, receive;
    Reducer reducer;
    NodeTask task;
    Brief brief;
    NodeOperation node;
} Runner;

// It is neither associative nor commutative, so a result shows the very tree that folded it.
static uint32_t combine(uint32_t left, uint32_t right) {
    return (left << 7 | left >> 25) * 3 + right;
}

static void kernel(void *out, const void *left, const void *right, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        ((uint32_t *)out)[i] = combine(((const uint32_t *)left)[i], ((const uint32_t *)right)[i]);
}

static bool has(const Runner *runner, unsigned traits) {
    return collective_has(runner->call->collective, traits);
}

// A source that sends one block to all has target 0.
static int block_words(const Runner *runner, int source, int target) {
    if (!has(runner, VARIED))
        return runner->call->words;
    int pair = has(runner, REDUCES) ? target : source + target;
    return runner->call->words * (int)(hash_add(runner->key, pair) % 3);
}

static uint32_t value(const Runner *runner, int source, int target, int index) {
    return (runner->key + source * 7919U + target * 104729U) * 2654435761U + index * 40503U;
}

static uint32_t folded(const Runner *runner, const Span *span, int target, int index) {
    if (span->left)
        return combine(folded(runner, span->left, target, index),
                       folded(runner, span->right, target, index));
    return value(runner, runner->machine->groups[runner->call->in_rank_order].rank_at[span->first],
                 target, index);
}

static int own_target(const Runner *runner) {
    return has(runner, SENDS_EACH) ? runner->channel->rank : 0;
}

static int source_of(const Runner *runner, int block) {
    return has(runner, FROM_ROOT) ? runner->call->root : block;
}

static Blocks side_create(const Runner *runner, bool sends, int *counts, uint32_t **memory) {
    static const Typemap word = {.size = 4, .extent = 4, .solid = true, .dense = true};
    int size = runner->channel->size, *places = counts + size, total = 0;
    int number = has(runner, sends ? SENDS_EACH : RECEIVES_EACH) ? size : 1;
    for (int block = 0; block < number; block++) {
        places[block] = total;
        total += counts[block] =
            sends ? block_words(runner, runner->channel->rank, block)
                  : block_words(runner, source_of(runner, block), own_target(runner));
    }
    *memory = allocate(total, sizeof(uint32_t));
    for (int block = 0; sends && block < number; block++)
        for (int i = 0; i < counts[block]; i++)
            (*memory)[places[block] + i] = value(runner, runner->channel->rank, block, i);
    if (number == 1 || has(runner, REDUCES))
        return (Blocks){1, .base = (char *)*memory, .map = &word, .count = total};
    return (Blocks){number, .base = (char *)*memory, .map = &word, .counts = counts,
                    .displacements = places};
}

static bool receives(const Runner *runner) {
    bool is_root = runner->channel->rank == runner->call->root;
    return runner->call->collective == BCAST ? !is_root : is_root || !has(runner, TO_ROOT);
}

static void sides_create(Runner *runner) {
    const NodeCall *call = runner->call;
    Channel *channel = runner->channel;
    int size = channel->size;
    runner->send = runner->receive = (Blocks){0};
    runner->input = runner->output = NULL;
    if (channel->rank == call->root || !has(runner, FROM_ROOT))
        runner->send = side_create(runner, true, runner->layout, &runner->input);
    if (receives(runner))
        runner->receive =
            side_create(runner, false, runner->layout + 2 * (size_t)size, &runner->output);
    bool scatters = collective_in(call->collective, REDUCE_SCATTERS);
    for (int peer = 0; scatters && peer <= size; peer++)
        channel->offsets[peer] =
            4 * (size_t)(peer < size ? runner->layout[size + peer] : runner->send.count);
    if (call->in_place && receives(runner) &&
        collective_in(call->collective, REDUCTIONS | ALLTOALLS))
        runner->receive.base = runner->send.base + (scatters ? channel->offsets[channel->rank] : 0);
}

static Plain plain_of(const Blocks *blocks) {
    return (Plain){blocks->base, 4, (int)blocks->count, blocks->counts, blocks->displacements};
}

// Under the conditions of the shim's short way, but only on some ranks.
static bool brief_try(Runner *runner, uint32_t *seed) {
    const NodeTask *task = &runner->task;
    Channel *channel = runner->channel;
    bool folds = has(runner, REDUCES), pairs = collective_in(task->collective, PERSONALIZED);
    if (task->algorithm != (pairs ? SHM_PAIRS : SHM_FLAT) || task->chunk_bytes || draw(seed, 2) ||
        (task->in_place && !folds) ||
        (folds &&
         (channel->size > GROUP_MAX_SUBGROUPS || 4 * runner->send.count > BRIEF_MAX_BYTES)))
        return false;
    runner->brief =
        (Brief){task->collective,           task->root,       plain_of(&runner->send),
                plain_of(&runner->receive), .kernel = kernel, .role = &task->roles->flat};
    if (collective_in(task->collective, REDUCE_SCATTERS))
        runner->brief.from = channel->offsets[channel->rank];
    if (!brief_start(&runner->brief, channel))
        return false;
    brief_copy_own(&runner->brief, channel);
    return true;
}

static void call_start(Runner *runner, uint32_t *seed) {
    const NodeCall *call = runner->call;
    const Choice *passed = NULL;
    sides_create(runner);
    runner->reducer = (Reducer){.kernel = kernel, .element_bytes = 4};
    runner->task = (NodeTask){call->collective,
                              collective_in(call->collective, ROOTED) ? call->root : EVERYONE,
                              call->in_place,
                              &runner->send,
                              &runner->receive,
                              &runner->reducer,
                              &runner->machine->roles[call->in_rank_order][runner->channel->rank],
                              call->algorithm,
                              .chunk_bytes = call->chunk_bytes};
    if (call->algorithm == SHM_BEST)
        runner->task.algorithm = menu_choose(&runner->machine->menu, call->collective,
                                             4 * (size_t)call->words, 0, &passed)
                                     ->parameters.algorithm;
    runner->way = brief_try(runner, seed) ? BRIEF : GENERAL;
    if (runner->way == GENERAL)
        node_start(&runner->node, runner->channel, &runner->task);
}

// Folding every value again on every rank would take longer than all the rest.
static void call_check(const Runner *runner) {
    const Span *tree = runner->machine->groups[runner->call->in_rank_order].spans;
    int rank = runner->channel->rank, step = has(runner, REDUCES) ? runner->channel->size | 1 : 1;
    for (int block = 0; block < runner->receive.number; block++) {
        Buffer buffer = blocks_at(&runner->receive, block);
        int words = (int)(buffer.bytes / 4);
        for (int i = words ? rank % LESSER(step, words) : 0; i < words; i += step) {
            uint32_t expected = has(runner, REDUCES) ? folded(runner, tree, own_target(runner), i)
                                                     : value(runner, source_of(runner, block),
                                                             own_target(runner), i);
            if (((const uint32_t *)buffer.address)[i] != expected)
                fail_msg("call %d, %s by %s on rank %d of %d: word %d of block %d is wrong",
                         runner->index, collective_name(runner->call->collective),
                         SHM_ALGORITHMS[runner->task.algorithm].name, rank, runner->channel->size,
                         i, block);
        }
    }
}

static bool call_advance(Runner *runner, uint32_t *seed) {
    Channel *channel = runner->channel;
    if (runner->way == BRIEF) {
        BriefState state = brief_advance(&runner->brief, channel);
        if (state == BRIEF_OVER)
            return true;
        if (state == BRIEF_GIVES_UP || draw(seed, 8) == 0) {
            brief_give_up(&runner->brief, channel);
            node_start(&runner->node, channel, &runner->task);
            runner->way = GENERAL;
        }
    }
    if (runner->way == GENERAL && node_advance(&runner->node)) {
        assert_int_equal(runner->node.faults, 0);
        return true;
    }
    // However long a correct call stalls, it must never be taken for a wrong one.
    if (draw(seed, 64) == 0)
        channel_allow_overflow(channel);
    Stall stall = stall_examine(channel);
    assert_true(stall == STALL_ORDINARY || stall == STALL_OVERFLOW);
    if (stall == STALL_OVERFLOW)
        machine_fetch_overflow(channel, channel->awaited.peer);
    return false;
}

// Nobody may leave a barrier before all have entered it.
static void assert_all_entered(const Runner *runner) {
    const Runner *peers = runner - runner->channel->rank;
    for (int peer = 0; peer < runner->channel->size; peer++)
        assert_true(peers[peer].index + (peers[peer].way != IDLE) > runner->index);
}

// Returns whether a call has ended.
static bool runner_step(Runner *runner, const NodeCall *calls, uint32_t *seed) {
    if (runner->way == IDLE) {
        runner->call = &calls[runner->index];
        runner->key = hash_add(
            runner->channel->peers[0].mailbox - (Mailbox *)runner->machine->segment, runner->index);
        call_start(runner, seed);
    }
    if (!call_advance(runner, seed))
        return false;
    if (has(runner, NO_DATA))
        assert_all_entered(runner);
    else
        call_check(runner);
    free(runner->input);
    free(runner->output);
    runner->way = IDLE;
    runner->index++;
    return true;
}

void calls_run(const Machine *machine, Channel **const *communicators, int communicator_count,
               const NodeCall *calls, int call_count, uint32_t seed) {
    enum { PATIENCE = 20000 }; // steps for each runner in which no call ends
    int size = machine->size, count = size * communicator_count,
        *active = allocate(count, sizeof(int));
    Runner *runners = allocate(count, sizeof *runners);
    for (int i = 0; i < count; i++) {
        runners[i] = (Runner){machine, communicators[i / size][i % size],
                              .layout = allocate(size, 4 * sizeof(int))};
        active[i] = i;
    }
    for (long idle = 0, left = count; left > 0; idle++) {
        if (idle > (long)PATIENCE * count)
            fail_msg("%d ranks are stuck; one is in call %d", size, runners[active[0]].index);
        int place = draw(&seed, (int)left);
        Runner *runner = &runners[active[place]];
        int burst = draw(&seed, 16) ? 1 : 300;
        for (; burst > 0 && runner->index < call_count && runner_step(runner, calls, &seed);
             burst--)
            idle = 0;
        if (runner->index == call_count)
            active[place] = active[--left];
    }
    for (int i = 0; i < count; i++)
        free(runners[i].layout);
    free(runners);
    free(active);
}
