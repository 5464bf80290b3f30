/* The shim's messages all travel on the job's private copy of the world, so the program never sees
 * one and no communicator id is spent. Each rank has a range of tags for each of its communicators,
 * and a message takes its tag from the receiver's range. */
#pragma once

#include <stdint.h>

/* The last tag of a range is for notes that overflow shared memory, and the rest for plans. */
enum { TAGS_IN_RANGE = 2048, TAG_OVERFLOW = TAGS_IN_RANGE - 1, PLAN_TAGS = TAG_OVERFLOW };

typedef struct {
    int base;       /* 0 if the tags have run out */
    uint32_t calls; /* a count of the calls that have used it, which only grows */
} TagRange;

TagRange tags_take(void);

/* Every message to it must have been received. */
void tags_return(TagRange range);
