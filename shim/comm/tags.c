#include "shim/comm/tags.h"

#include "base/lock.h"
#include "base/memory.h"
#include "shim/job/job.h"

static Lock lock;
static TagRange *returned;
static int returned_count, ranges_made;

TagRange tags_take(void) {
    TagRange range = {0};
    lock_take(&lock);
    if (returned_count)
        range = returned[--returned_count];
    else if (ranges_made + 1 < job.tag_limit / TAGS_IN_RANGE)
        range.base = ++ranges_made * TAGS_IN_RANGE;
    lock_give(&lock);
    return range;
}

void tags_return(TagRange range) {
    if (!range.base)
        return;
    lock_take(&lock);
    returned = array_grow(returned, returned_count, sizeof *returned);
    returned[returned_count++] = range;
    lock_give(&lock);
}
