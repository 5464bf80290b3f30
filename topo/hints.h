/* Parsers for the one-line topology hints. On failure the problem says what is valid; the caller
 * adds where the text came from. */
#pragma once

#include "base/text.h"
#include "topo/torus.h"

/* "8x8x4": sets the axes and extents, with every axis wrapping. */
bool hint_parse_torus(const char *text, Torus *torus, Problem *problem);

/* "1,1,0": one flag for each axis that the torus already has. */
bool hint_parse_wrap(const char *text, Torus *torus, Problem *problem);

/* "block:2", "cyclic:3" or "0,1,1,0": a pretend node's number for each rank. */
bool hint_parse_node_map(const char *text, int ranks, int *node_of, Problem *problem);

/* The switches above a host in Slurm's address for it ("top.leaf.n1" gives "top.leaf"). False if
 * the address names another host, as one inherited through mpirun does. */
bool hint_parse_slurm(const char *address, const char *host, char *path, size_t capacity);

/* The length of a host name without its domain. */
size_t host_short_length(const char *host);
