#include "policies/collective.h"

#include "base/text.h"

#include <strings.h>

#define NAME(constant, name, ...) name,
static const char *const NAMES[] = {COLLECTIVE_TABLE(NAME, )};

const char *collective_name(Collective collective) {
    return NAMES[collective];
}

bool collective_find(const char *name, Collective *collective) {
    if (strncasecmp(name, "mpi", 3) == 0 && (name[3] == '_' || name[3] == '-'))
        name += 4;
    for (*collective = 0; *collective < COLLECTIVE_COUNT; ++*collective)
        if (text_same_name(name, NAMES[*collective]))
            return true;
    return false;
}
