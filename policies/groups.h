/* The ranks of one node as groups of groups: L3 caches, NUMA domains, packages. Ranks are numbered
 * from 0 in ascending order, and each has a position, so that every group is an interval.
 *
 *   position   0 1 2 3   4 5 6
 *              +-+ +-+   +-+ |
 *              +---+     +---+
 *              +---------+
 *
 * A reduction folds a group's subgroups in pairs, then the pairs in pairs, and so on. That binary
 * tree is the node's one fold order: it is the same whoever leads, and whether data goes through
 * shared memory or messages.
 *
 * The rank at the top leads every group that it is in. The other groups' leaders rotate with it. */
#pragma once

#include "policies/forest.h"
#include "topo/topology.h"

#include <stdint.h>

/* A group with more subgroups than the first number gets a level of blocks of the second. */
enum { GROUP_MAX_SUBGROUPS = 16, GROUP_BLOCK = 8 };

/* A vertex of the binary tree. */
typedef struct Span {
    int first, size;                 /* positions */
    const struct Span *left, *right; /* NULL for a single rank */
    bool is_group;                   /* as every single rank is */
} Span;

typedef struct {
    int size;
    int *rank_at, *position_of;
    Span *spans; /* the first is the whole node */
} Groups;

/* With `in_rank_order`, groups are runs of ranks wherever those are bound. */
Groups groups_create(const Topology *topology, int node, bool in_rank_order);
void groups_free(Groups *groups);

/* How many ranks, from position 0 on, take turns at the top when a reduction is sliced. More would
 * share the work no better, and give each rank more peers to watch. */
static inline int groups_slice_count(const Groups *groups) {
    return groups->size <= GROUP_MAX_SUBGROUPS ? groups->size : GROUP_BLOCK;
}

static inline bool span_holds(const Span *span, int position) {
    return position >= span->first && position < span->first + span->size;
}

/* The position that leads a span, given the one that leads the span around it and the top's. */
static inline int span_leader(const Span *span, int outer_leader, int top) {
    return span_holds(span, outer_leader) ? outer_leader : span->first + top % span->size;
}

/* One input of a fold. Push it on a stack, then `merges` times replace the top two by their fold.
 */
typedef struct {
    int peer;
    uint8_t merges;
    bool is_partial; /* the peer has folded other ranks' data into it */
} Term;

/* What one rank does in the tree under one top. */
typedef struct {
    int parent; /* -1 at the top */
    int child_count, *children;
    Term *terms; /* the children and the rank itself, in fold order */
    int own_term;
} Role;

Role role_create(const Groups *groups, int top, int rank);

/* The role of a rank that reads all others itself. */
Role role_create_flat(const Groups *groups, int rank);
void role_free(Role *role);

/* Links every group's leader to the leaders of its subgroups, the outermost first. */
void groups_grow(const Groups *groups, int top, Tree *tree);

/* Adds a role's steps in a reduction: one round of folds, and a send to its parent. `names` turns
 * the node's numbers into ranks. */
void role_lower_up(const Role *role, const int *names, Range all, Lane *lane);

/* Adds the steps of `rank` that fold `blocks` equal ranges of `all` in the node's order. Range i
 * ends at rank tops[i]. */
void groups_lower_up(const Groups *groups, int rank, const int *tops, int blocks, Range all,
                     Lane *lane);

/* Adds the steps of recursive doubling in the node's order, after which all hold the result. */
void groups_lower_doubling(const Groups *groups, int rank, Range all, Lane *lane);
