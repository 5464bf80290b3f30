/* The shim's messages all travel on the job's private copy of the world, so the program never sees
 * one and no communicator id is spent. Each rank has a range of tags for each of its communicators,
 * and a message takes its tag from the receiver's range. */
#pragma once

#include <stdint.h>

/* The last two tags of a range are for meetings and for notes that overflow shared memory. */
enum { PLAN_TAGS = 2046, TAG_MEETING = PLAN_TAGS, TAG_OVERFLOW, TAGS_IN_RANGE };

typedef struct {
    int base;       /* 0 if the tags have run out */
    uint32_t calls; /* a count of the calls that have used it, which only grows */
} TagRange;

TagRange tags_take(void);

/* Every message to it must have been received. */
void tags_return(TagRange range);
