/* Where a build with COLLSHIM_TRACE counts what each rank touches of the others' memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef COLLSHIM_TRACE
struct Channel;
/* `flag` is one of the peer's streams, or STREAM_COUNT for its progress as a reader. */
void trace_poll(const struct Channel *channel, int peer, int flag);
/* The data is on its way up if the reader folds it. */
void trace_read(const struct Channel *channel, int peer, size_t bytes, bool folds);
#define TRACE_POLL(...) trace_poll(__VA_ARGS__)
#define TRACE_READ(...) trace_read(__VA_ARGS__)
#else
#define TRACE_POLL(...) ((void)0)
#define TRACE_READ(...) ((void)0)
#endif
