#include "policies/collective.h"

#include "base/text.h"

#include <strings.h>

#define NAME(constant, name, ...) {name, "i" name, name "_init"},
static const char *const NAMES[][FORM_COUNT] = {COLLECTIVE_TABLE(NAME, )};

const char *collective_name_in(Collective collective, Form form) {
    return NAMES[collective][form];
}

bool collective_find(const char *name, Collective *collective, Form *form) {
    if (strncasecmp(name, "mpi", 3) == 0 && (name[3] == '_' || name[3] == '-'))
        name += 4;
    for (*form = 0; *form < FORM_COUNT; ++*form)
        for (*collective = 0; *collective < COLLECTIVE_COUNT; ++*collective)
            if (text_same_name(name, NAMES[*collective][*form]))
                return true;
    return false;
}
