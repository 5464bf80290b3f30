/* The topology file: a line for each host with its coordinates or its switch path.
 *
 *     torus 8x8x4          n1 top.leaf1
 *     wrap 1,1,0           n2 top.leaf1
 *     n1 3 0 1             n3 top.leaf2
 */
#pragma once

#include "base/text.h"
#include "topo/torus.h"

typedef struct {
    char *name;
    int line;
    char *path; /* NULL where the host has coordinates */
    int axes;
    Point point;
} Host;

typedef struct HostKey HostKey;

typedef struct {
    Torus torus;
    Host *hosts;
    int count;
    HostKey *keys;
} Hostfile;

/* `torus` holds extents given elsewhere, or no axes. `name` is for messages. Free the file whether
 * or not this succeeds. */
bool hostfile_parse(Hostfile *file, const char *text, const char *name, const Torus *torus,
                    Problem *problem);

/* Finds a host whatever its letter case, with or without its domain. */
const Host *hostfile_find(const Hostfile *file, const char *name);

void hostfile_free(Hostfile *file);
