#include "topo/hints.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool hint_parse_torus(const char *text, Torus *torus, Problem *problem) {
    Torus parsed = {0};
    parsed.axes = text_to_ints(text, 1, TORUS_MAX_VOLUME, parsed.extent, TORUS_MAX_AXES);
    if (parsed.axes < 1)
        return problem_set(problem,
                           "bad extents '%.80s'; valid: 1 to %d positive numbers, such as 8x8x4",
                           text, TORUS_MAX_AXES);
    int64_t volume = 1;
    for (int axis = 0; axis < parsed.axes; axis++) {
        parsed.wrap[axis] = true;
        volume *= parsed.extent[axis];
        if (volume > TORUS_MAX_VOLUME)
            return problem_set(problem, "extents '%.80s' are over the limit of %d points", text,
                               TORUS_MAX_VOLUME);
    }
    *torus = parsed;
    return true;
}

bool hint_parse_wrap(const char *text, Torus *torus, Problem *problem) {
    if (!torus->axes)
        return problem_set(problem, "'%.80s' needs extents: set COLLSHIM_TORUS too", text);
    int flags[TORUS_MAX_AXES];
    if (text_to_ints(text, 0, 1, flags, TORUS_MAX_AXES) != torus->axes)
        return problem_set(problem,
                           "bad flags '%.80s'; valid: 1 or 0 for each of the %d axes, with commas",
                           text, torus->axes);
    for (int axis = 0; axis < torus->axes; axis++)
        torus->wrap[axis] = flags[axis];
    return true;
}

static bool parse_pattern(const char *text, int ranks, int *node_of) {
    char *copy = string_copy(text), *size_text = copy;
    const char *kind = text_trim(strsep(&size_text, ":"));
    bool block = text_same_name(kind, "block");
    int size;
    bool good = (block || text_same_name(kind, "cyclic")) && size_text &&
                text_to_int(size_text, 1, INT_MAX, &size);
    for (int rank = 0; good && rank < ranks; rank++)
        node_of[rank] = block ? rank / size : rank % size;
    free(copy);
    return good;
}

bool hint_parse_node_map(const char *text, int ranks, int *node_of, Problem *problem) {
    if (parse_pattern(text, ranks, node_of) ||
        text_to_ints(text, 0, INT_MAX, node_of, ranks) == ranks)
        return true;
    return problem_set(problem,
                       "bad map '%.80s'; valid: block:RANKS_A_NODE, cyclic:NODES, or a node number "
                       "for each of the %d ranks, such as 0,1,1,0",
                       text, ranks);
}

size_t host_short_length(const char *host) {
    bool is_address = host[strspn(host, "0123456789.")] == '\0';
    return is_address ? strlen(host) : strcspn(host, ".");
}

bool hint_parse_slurm(const char *address, const char *host, char *path, size_t capacity) {
    const char *dot = strrchr(address, '.');
    const char *last = dot ? dot + 1 : address;
    size_t length = host_short_length(host);
    if (strlen(last) != length || strncasecmp(last, host, length) != 0)
        return false;
    /* A ring or torus adds a position after a colon; its name alone groups the hosts. */
    size_t kept = dot ? LESSER((size_t)(dot - address), strcspn(address, ":")) : 0;
    kept = LESSER(kept, capacity - 1);
    memcpy(path, address, kept);
    path[kept] = '\0';
    return true;
}
