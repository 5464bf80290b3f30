#include "tests/unit/node_machine.h"

#include "shim/shm/stall.h"
#include "tests/unit/support.h"
#include "topo/probe.h"

#include <sys/mman.h>
#include <utlist.h>

Machine machine_create(int ranks, const char *shape, bool by_socket, const Geometry *geometry) {
    Machine machine = {ranks, .topology = topology_even(ranks, 1, NULL)};
    Binding *cores = allocate(ranks, sizeof *cores);
    assert_true(!shape || probe_synthetic(shape, ranks, cores));
    for (int rank = 0; shape && rank < ranks; rank++)
        machine.topology.binding[rank] =
            cores[by_socket ? rank % 2 * ((ranks + 1) / 2) + rank / 2 : rank];
    free(cores);
    Rules defaults = rules_built_in(DEFAULT_RULES);
    machine.menu = menu_create(&(Rules){0}, &defaults, &machine.topology);
    rules_free(&defaults);
    for (int order = 0; order < 2; order++) {
        machine.groups[order] = groups_create(&machine.topology, 0, order);
        machine.roles[order] = allocate(ranks, sizeof(Roles));
        for (int rank = 0; rank < ranks; rank++)
            machine.roles[order][rank] = roles_create(&machine.topology, 0, rank, order);
    }
    machine.bytes = ranks * geometry->rank_bytes;
    machine.segment = mmap(NULL, machine.bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(machine.segment, MAP_FAILED);
    madvise(machine.segment, machine.bytes, MADV_NOHUGEPAGE);
    machine.arenas = allocate(ranks, sizeof(Arena));
    for (int rank = 0; rank < ranks; rank++)
        arena_open(&machine.arenas[rank], machine.segment, -1, geometry, rank);
    return machine;
}

void machine_free(Machine *machine) {
    for (int rank = 0; rank < machine->size; rank++)
        arena_close(&machine->arenas[rank]);
    for (int order = 0; order < 2; order++) {
        for (int rank = 0; rank < machine->size; rank++)
            roles_free(&machine->roles[order][rank]);
        free(machine->roles[order]);
        groups_free(&machine->groups[order]);
    }
    munmap(machine->segment, machine->bytes);
    free(machine->arenas);
    menu_free(&machine->menu);
    topology_free(&machine->topology);
}

Channel **machine_connect(Machine *machine) {
    Ticket *tickets = allocate(machine->size, sizeof *tickets);
    bool all_have_one = true;
    for (int rank = 0; rank < machine->size; rank++) {
        tickets[rank] = arena_take(&machine->arenas[rank], MAX_MAILBOXES);
        all_have_one &= tickets[rank].line != 0;
    }
    Channel **channels = all_have_one ? allocate(machine->size, sizeof(Channel *)) : NULL;
    for (int rank = 0; rank < machine->size; rank++) {
        if (!channels) {
            arena_cancel(&machine->arenas[rank], tickets[rank]);
            continue;
        }
        channels[rank] = arena_connect(&machine->arenas[rank], tickets, machine->size, rank);
        channels[rank]->send_overflow = machine_send_overflow;
        channels[rank]->context = channels[rank];
    }
    free(tickets);
    return channels;
}

void machine_disconnect(const Machine *machine, Channel **channels) {
    for (int rank = 0; rank < machine->size; rank++)
        arena_disconnect(channels[rank]);
    free(channels);
}

typedef struct Message {
    const Mailbox *from, *to;
    Overflow *overflow;
    struct Message *prev, *next;
} Message;

static Message *queue;
long machine_overflows;

void machine_send_overflow(void *channel, int reader, const Overflow *overflow, size_t bytes) {
    const Channel *writer = channel;
    Message *message = allocate(1, sizeof *message);
    *message = (Message){writer->own, writer->peers[reader].mailbox,
                         .overflow = memcpy(allocate(bytes, 1), overflow, bytes)};
    DL_APPEND(queue, message);
    machine_overflows++;
}

void machine_fetch_overflow(Channel *channel, int writer) {
    Peer *peer = &channel->peers[writer];
    Message *message = queue;
    while (message && (message->from != peer->mailbox || message->to != channel->own))
        message = message->next;
    if (!message || (peer->overflow && !peer->overflow->was_read))
        return;
    free(peer->overflow);
    peer->overflow = message->overflow;
    DL_DELETE(queue, message);
    free(message);
}

enum { MOST_RANKS = 256 };

static struct {
    const Machine *machine;
    unsigned char polled[MOST_RANKS][MOST_RANKS]; // a set of flags
    size_t across_packages, out_of_cache[MOST_RANKS], into_cache[MOST_RANKS], shortest_read;
} tally;

void counting_start(const Machine *machine) {
    memset(&tally, 0, sizeof tally);
    tally.machine = machine;
    tally.shortest_read = SIZE_MAX;
}

void trace_poll(const Channel *channel, int peer, int flag) {
    tally.polled[channel->rank][peer] |= ONLY(flag);
}

void trace_read(const Channel *channel, int peer, size_t bytes, bool folds) {
    if (!tally.machine)
        return;
    const int *from = tally.machine->topology.binding[peer].group;
    const int *to = tally.machine->topology.binding[channel->rank].group;
    tally.shortest_read = LESSER(tally.shortest_read, bytes);
    if (from[LEVEL_PACKAGE] != to[LEVEL_PACKAGE])
        tally.across_packages += bytes;
    if (from[LEVEL_L3] != to[LEVEL_L3])
        *(folds ? &tally.out_of_cache[from[LEVEL_L3]] : &tally.into_cache[to[LEVEL_L3]]) += bytes;
}

Counts counting_stop(size_t message_bytes) {
    double whole = (double)GREATER(message_bytes, 1);
    Counts counts = {(double)tally.across_packages / whole, .shortest_read = tally.shortest_read};
    for (int i = 0; i < MOST_RANKS; i++) {
        int flags = 0;
        for (int peer = 0; peer < MOST_RANKS; peer++)
            flags += __builtin_popcount(tally.polled[i][peer]);
        counts.most_flags = GREATER(counts.most_flags, flags);
        counts.most_out_of_cache = GREATER(counts.most_out_of_cache, tally.out_of_cache[i] / whole);
        counts.most_into_cache = GREATER(counts.most_into_cache, tally.into_cache[i] / whole);
    }
    tally.machine = NULL;
    return counts;
}
