/* The collectives among the ranks of one node. Roots are peers of the channel, and all functions
 * return an MPI error code. */
#pragma once

#include "shim/operands.h"
#include "shim/shm/channel.h"

/* The whole collective, for a communicator on one node. The operands' blocks are open. */
int shm_run(Channel *channel, Collective collective, const Operands *operands);

/* Passes over a call that this rank cannot join. */
void shm_skip(Channel *channel);

/* share.c: each writer has one message, which all its readers get. */
int shm_bcast(Channel *channel, const Buffer *buffer, int root);
/* `root` may be EVERYONE. `own` is empty where a root's block is in place. */
int shm_gather(Channel *channel, const Buffer *own, const Blocks *all, int root);

/* deal.c: a writer has a block for each reader. With `root` EVERYONE it is an alltoall. */
int shm_deal(Channel *channel, const Blocks *send, const Blocks *receive, int root, bool in_place);

/* reduce.c. `root` may be EVERYONE; `output` may be `input`. */
typedef struct {
    const Folder *folder;
    Buffer input, output;
} Reduction;
int shm_reduce(Channel *channel, const Reduction *reduction, int root);
/* The channel's `offsets` say where each peer's share of the input starts. */
int shm_reduce_scatter(Channel *channel, const Reduction *reduction);

/* With a root, only the root waits. */
void shm_barrier(Channel *channel, int root);

/* A sliced reduction posts at most this much at a time, and at least an element for each peer. */
enum { SHM_SLICE_BYTES = CELL_BYTES, SHM_PASS_BYTES = MESSAGE_MAX_BYTES - SHM_SLICE_BYTES };

static inline bool shm_holds_element(size_t bytes, int ranks) {
    return bytes <= FOLD_TILE_BYTES && bytes * ranks <= SHM_PASS_BYTES;
}

/* With many ranks on few processors, a long scatter waits for every rank's turn in each of its
 * rounds, while the library's needs one turn from each. */
enum { SHM_SLOW_SCATTER_BYTES = 64 << 10 };

static inline bool shm_scatters_slowly(int ranks) {
    return wait_crowded && ranks > 8;
}

static inline int first_error(int earlier, int later) {
    return earlier != MPI_SUCCESS ? earlier : later;
}

static inline int truncated_unless(bool fitted) {
    return fitted ? MPI_SUCCESS : MPI_ERR_TRUNCATE;
}

/* The peer `distance` further round. Starting from their own places, readers spread over writers.
 */
static inline int peer_after(const Channel *channel, int distance) {
    int peer = channel->rank + distance;
    return peer < channel->size ? peer : peer - channel->size;
}
