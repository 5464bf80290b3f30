// A pretend node whose ranks run the shim's real shared-memory code in one thread, a step at a
// time.
#pragma once

#include "policies/menu.h"
#include "shim/shm/arena.h"
#include "shim/shm/roles.h"

typedef struct {
    int size;
    Topology topology;
    Menu menu;
    Groups groups[2]; // by location, and by rank
    Roles *roles[2];  // the same, for each rank
    char *segment;
    size_t bytes;
    Arena *arenas;
} Machine;

// `shape` is in hwloc's synthetic notation, or NULL for unbound ranks. With `by_socket`, successive
// ranks go to the two halves of the machine in turn, as mpirun places them by default.
Machine machine_create(int ranks, const char *shape, bool by_socket, const Geometry *geometry);
void machine_free(Machine *machine);

// A channel for each rank, to be closed by the next function; NULL if some rank has no mailbox.
Channel **machine_connect(Machine *machine);
void machine_disconnect(const Machine *machine, Channel **channels);

// Notes that overflow wait in a queue, as they would in an MPI library.
void machine_send_overflow(void *channel, int reader, const Overflow *overflow, size_t bytes);
void machine_fetch_overflow(Channel *channel, int writer);
extern long machine_overflows;

// What the ranks touched of each other's memory between these two calls.
typedef struct {
    double package_crossings;                  // in whole messages, like the next two
    double most_out_of_cache, most_into_cache; // for one L3: on the way up, and on the way down
    int most_flags;                            // that one rank polled
    size_t shortest_read;
} Counts;

void counting_start(const Machine *machine);
Counts counting_stop(size_t message_bytes);
