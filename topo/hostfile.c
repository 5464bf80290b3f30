#include "topo/hostfile.h"

#include "base/memory.h"
#include "topo/hints.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

struct HostKey {
    int host;
    UT_hash_handle hh;
    char name[];
};

static HostKey *key_create(const char *name, size_t length, int host) {
    HostKey *key = allocate(sizeof *key + length + 1, 1);
    key->host = host;
    for (size_t i = 0; i < length; i++)
        key->name[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    return key;
}

/* The host's index, or -1. */
static int key_find(const Hostfile *file, const char *name, size_t length) {
    HostKey *wanted = key_create(name, length, 0), *found;
    HASH_FIND_STR(file->keys, wanted->name, found);
    free(wanted);
    return found ? found->host : -1;
}

static void key_add(Hostfile *file, const char *name, size_t length, int host) {
    HostKey *key = key_create(name, length, host);
    HASH_ADD_KEYPTR(hh, file->keys, key->name, length, key);
}

const Host *hostfile_find(const Hostfile *file, const char *name) {
    int host = key_find(file, name, strlen(name));
    host = host < 0 ? key_find(file, name, host_short_length(name)) : host;
    return host < 0 ? NULL : &file->hosts[host];
}

static bool parse_place(Host *host, const char *place, Problem *problem) {
    host->axes = text_to_ints(place, 0, TORUS_MAX_VOLUME, host->point.at, TORUS_MAX_AXES);
    if (host->axes > 0)
        return true;
    host->axes = 0;
    if (!*place || strpbrk(place, " \t,;") || *place == '-')
        return problem_set(problem,
                           "bad place '%.80s' for host '%.80s'; valid: 1 to %d coordinates (3 0 1) "
                           "or a switch path (top.leaf)",
                           place, host->name, TORUS_MAX_AXES);
    host->path = string_copy(place);
    return true;
}

static bool add_host(Hostfile *file, const char *name, const char *place, int line,
                     Problem *problem) {
    Host *hosts = file->hosts = array_grow(file->hosts, file->count, sizeof(Host));
    int twin = key_find(file, name, strlen(name));
    if (twin >= 0)
        return problem_set(problem, "host '%.80s' is already on line %d", name, hosts[twin].line);
    key_add(file, name, strlen(name), file->count);
    if (key_find(file, name, host_short_length(name)) < 0)
        key_add(file, name, host_short_length(name), file->count);

    Host *host = &hosts[file->count++];
    *host = (Host){.name = string_copy(name), .line = line};
    if (!parse_place(host, place, problem))
        return false;
    if (host->axes != file->hosts->axes)
        return problem_set(problem,
                           "host '%.80s' has %d coordinates, but '%.80s' has %d; give every host "
                           "the same number, or every host a switch path",
                           name, host->axes, file->hosts->name, file->hosts->axes);
    return true;
}

static bool parse_extents(Hostfile *file, const char *text, Problem *problem) {
    Torus torus;
    if (!hint_parse_torus(text, &torus, problem))
        return false;
    if (!file->torus.axes)
        file->torus = torus;
    if (memcmp(torus.extent, file->torus.extent, sizeof torus.extent) != 0)
        return problem_set(problem, "extents '%.80s' contradict COLLSHIM_TORUS or an earlier line",
                           text);
    return true;
}

static bool parse_line(Hostfile *file, char *line, int number, Problem *problem) {
    static const char separators[] = " \t,;:=";
    /* Spreadsheets quote their cells, and pad rows with empty ones. */
    for (char *quote = line; (quote = strchr(quote, '"'));)
        *quote = ' ';
    line += strspn(line, separators);
    for (char *end = line + strlen(line); end > line && strchr(separators, end[-1]);)
        *--end = '\0';
    if (!*line)
        return true;
    char *rest = line + strcspn(line, separators);
    char *value = rest + strspn(rest, separators);
    *rest = '\0';
    if (text_same_name(line, "torus"))
        return parse_extents(file, value, problem);
    if (text_same_name(line, "wrap"))
        return hint_parse_wrap(value, &file->torus, problem);
    return add_host(file, line, value, number, problem);
}

/* `owner` has the host, counted from 1, at each point of the torus. */
static bool claim_point(const Hostfile *file, int index, int *owner, Problem *problem) {
    const Host *host = &file->hosts[index];
    const Torus *torus = &file->torus;
    if (host->axes && !torus->axes)
        return problem_set(problem, "coordinates need extents: add a line such as 'torus 8x8x4', "
                                    "or set COLLSHIM_TORUS");
    if (host->axes != torus->axes)
        return problem_set(problem, "host '%.80s' has %d coordinates, but the torus has %d axes",
                           host->name, host->axes, torus->axes);
    for (int axis = 0; axis < torus->axes; axis++)
        if (host->point.at[axis] >= torus->extent[axis])
            return problem_set(problem,
                               "coordinate '%d' of host '%.80s' is outside the extents; valid on "
                               "axis %d: 0 to %d",
                               host->point.at[axis], host->name, axis + 1, torus->extent[axis] - 1);
    int *slot = &owner[torus_index(torus, &host->point)];
    if (torus->axes && *slot)
        return problem_set(problem, "hosts '%.80s' and '%.80s' have the same coordinates",
                           file->hosts[*slot - 1].name, host->name);
    *slot = index + 1;
    return true;
}

bool hostfile_parse(Hostfile *file, const char *text, const char *name, const Torus *torus,
                    Problem *problem) {
    *file = (Hostfile){.torus = *torus};
    Lines lines = lines_open(text);
    bool good = true;
    for (char *line; good && (line = lines_next(&lines));)
        good = parse_line(file, line, lines.number, problem) ||
               problem_locate(problem, "%s:%d", name, lines.number);
    lines_close(&lines);

    int *owner = allocate(torus_volume(&file->torus), sizeof *owner);
    for (int i = 0; good && i < file->count; i++)
        good = claim_point(file, i, owner, problem) ||
               problem_locate(problem, "%s:%d", name, file->hosts[i].line);
    free(owner);
    return good;
}

void hostfile_free(Hostfile *file) {
    HostKey *key = file->keys;
    HASH_CLEAR(hh, file->keys);
    for (HostKey *next; key; key = next) {
        next = key->hh.next;
        free(key);
    }
    for (int i = 0; i < file->count; i++) {
        free(file->hosts[i].name);
        free(file->hosts[i].path);
    }
    free(file->hosts);
    *file = (Hostfile){0};
}
