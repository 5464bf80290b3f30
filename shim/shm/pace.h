/* Finds out how a writer should store into its rings. Between cores that share a cache, winning the
 * lines back is cheap and the reader finds them near. Between others, writing past the caches can
 * be three times as fast. Which holds depends on the pair, and changes when ranks are moved.
 *
 * So now and then a writer sends a few chunks in each way. It times its stores, its reader times
 * fetching them, and the way with the least sum is used until the next trial. Nothing needs
 * agreeing: readers do the same whichever way it was. */
#pragma once

#include "shim/data/copy.h"

#include <stdatomic.h>
#include <stdint.h>

/* Shorter chunks are not worth timing, and do not count. */
enum { PACE_FROM_BYTES = 2 << 10 };

/* The logarithm of the ticks for a KiB, in steps of about 9%; 0 until it is known. */
typedef uint8_t Cost;

/* A reader's costs with one writer, in its mailbox: by Store, and then for a single copy. */
enum { COST_SINGLE_COPY = STORE_COUNT };
typedef struct {
    _Atomic Cost of[STORE_COUNT + 1];
} ReadCosts;

/* A writer's state with one reader. Starts zeroed. */
typedef struct {
    Cost write[STORE_COUNT];
    uint8_t best;   /* a Store plus 1, or 0 */
    uint8_t trials; /* so far, while that still lengthens the time between them */
    uint8_t long_messages;
    uint16_t chunks; /* since the last trial */
} Pace;

/* How to store the next chunk. It sets `is_trial` if both ranks should time it. */
Store pace_next(Pace *pace, const ReadCosts *reader, bool *is_trial);

/* Whether a long block should be read in one copy instead. A writer with `readers_waiting` such
 * blocks would have to copy them all in turn. `at_first` holds until both ways have been timed. */
bool pace_lends(Pace *pace, const ReadCosts *reader, int readers_waiting, bool at_first);

/* The cost after one more sample. It falls at once but rises slowly, so an interrupt does no harm.
 */
Cost cost_update(Cost old, uint64_t ticks, size_t bytes);

/* Fetches a chunk into the cache, and returns the ticks that it took. */
uint64_t pace_time_fetch(const char *data, size_t bytes);
