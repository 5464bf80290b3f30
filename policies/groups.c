#include "policies/groups.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Groups *groups;
    const Topology *topology;
    const int *members;
    int spans_used;
} Builder;

/* Beyond the last level, every rank is a group of its own. */
static int group_at(const Builder *builder, int position, int level) {
    int rank = builder->groups->rank_at[position];
    if (level == LEVEL_COUNT)
        return rank;
    return builder->topology->binding[builder->members[rank]].group[level];
}

/* Moves the group of the rank at `first` up behind it, keeping all order. Returns where it ends. */
static int gather_group(const Builder *builder, int first, int end, int level) {
    int *rank_at = builder->groups->rank_at, group = group_at(builder, first, level);
    int next = first + 1;
    for (int position = next; level < LEVEL_COUNT && position < end; position++) {
        int rank = rank_at[position];
        if (group_at(builder, position, level) != group)
            continue;
        memmove(rank_at + next + 1, rank_at + next, (position - next) * sizeof *rank_at);
        rank_at[next++] = rank;
    }
    return next;
}

static Span *build_group(Builder *builder, int first, int end, int level);

/* Joins `count` subgroups, which begin at `starts`. A span of `block` of them is a group too. */
static Span *join(Builder *builder, const int *starts, int count, int block, int level) {
    if (count == 1)
        return build_group(builder, starts[0], starts[1], level + 1);
    Span *span = &builder->groups->spans[builder->spans_used++];
    *span = (Span){.first = starts[0], .size = starts[count] - starts[0]};
    if (count <= block) {
        span->is_group = true;
        block /= GROUP_BLOCK;
    }
    int half = 1 << (31 - __builtin_clz(count - 1));
    span->left = join(builder, starts, half, block, level);
    span->right = join(builder, starts + half, count - half, block, level);
    return span;
}

static Span *build_group(Builder *builder, int first, int end, int level) {
    if (end - first == 1) {
        Span *single = &builder->groups->spans[builder->spans_used++];
        *single = (Span){.first = first, .size = 1, .is_group = true};
        return single;
    }
    int *starts = allocate((size_t)(end - first) + 1, sizeof *starts), count = 0, block = 1;
    for (starts[0] = first; starts[count] < end; count++)
        starts[count + 1] = gather_group(builder, starts[count], end, level);
    while (count > block * GROUP_MAX_SUBGROUPS)
        block *= GROUP_BLOCK;
    Span *group = join(builder, starts, count, block, level);
    group->is_group = true;
    free(starts);
    return group;
}

Groups groups_create(const Topology *topology, int node, bool in_rank_order) {
    int size = topology_node_size(topology, node);
    Groups groups = {.size = size,
                     .rank_at = allocate(2 * (size_t)size, sizeof(int)),
                     .spans = allocate(2 * (size_t)size, sizeof(Span))};
    groups.position_of = groups.rank_at + size;
    for (int rank = 0; rank < size; rank++)
        groups.rank_at[rank] = rank;
    Builder builder = {&groups, topology, topology->members + topology->first[node], 0};
    build_group(&builder, 0, size, in_rank_order ? LEVEL_COUNT : 0);
    for (int position = 0; position < size; position++)
        groups.position_of[groups.rank_at[position]] = position;
    return groups;
}

void groups_free(Groups *groups) {
    free(groups->rank_at);
    free(groups->spans);
}

static const Span *side_holding(const Span *span, int position) {
    return span_holds(span->left, position) ? span->left : span->right;
}

static void add_terms(const Groups *groups, const Span *span, int own, int top, Role *role) {
    bool is_flat = top < 0;
    if (span->left && (is_flat || !span->is_group || span_holds(span, own))) {
        add_terms(groups, span->left, own, top, role);
        add_terms(groups, span->right, own, top, role);
        role->terms[role->child_count - (role->own_term < 0)].merges++;
        return;
    }
    int term = role->child_count + (role->own_term >= 0);
    int leader = span_leader(span, own, GREATER(top, 0)), peer = groups->rank_at[leader];
    role->terms = array_grow(role->terms, term, sizeof(Term));
    role->terms[term] = (Term){.peer = peer, .is_partial = span->size > 1};
    if (leader == own) {
        role->own_term = term;
        return;
    }
    role->children = array_grow(role->children, role->child_count, sizeof(int));
    role->children[role->child_count++] = peer;
}

Role role_create(const Groups *groups, int top, int rank) {
    int own = groups->position_of[rank], top_position = groups->position_of[top];
    Role role = {.parent = -1, .own_term = -1};
    const Span *span = groups->spans;
    for (int leader = top_position; leader != own;) {
        role.parent = groups->rank_at[leader];
        do
            span = side_holding(span, own);
        while (!span->is_group);
        leader = span_leader(span, leader, top_position);
    }
    add_terms(groups, span, own, top_position, &role);
    return role;
}

Role role_create_flat(const Groups *groups, int rank) {
    Role role = {.parent = -1, .own_term = -1};
    add_terms(groups, groups->spans, groups->position_of[rank], -1, &role);
    return role;
}

void role_free(Role *role) {
    free(role->children);
    free(role->terms);
}

static void link_subgroups(const Groups *groups, const Span *span, int leader, int top,
                           Tree *tree) {
    if (!span->left)
        return;
    const Span *near = side_holding(span, leader);
    const Span *sides[] = {near == span->left ? span->right : span->left, near};
    for (int i = 0; i < LENGTH(sides); i++) {
        int inner = sides[i]->is_group ? span_leader(sides[i], leader, top) : leader;
        if (inner != leader)
            tree_link(tree, groups->rank_at[leader], groups->rank_at[inner]);
        link_subgroups(groups, sides[i], inner, top, tree);
    }
}

void groups_grow(const Groups *groups, int top, Tree *tree) {
    int position = groups->position_of[top];
    link_subgroups(groups, groups->spans, position, position, tree);
}

/* The spans around a position, the innermost last. Returns how many. */
enum { MAX_DEPTH = 128 };
static int path_to(const Groups *groups, int position, const Span *path[MAX_DEPTH]) {
    int depth = 0;
    for (const Span *span = groups->spans; span->left; span = side_holding(span, position))
        path[depth++] = span;
    return depth;
}

static StepKind fold_from(const Span *span, const Span *other) {
    return other == span->left ? STEP_FOLD_LEFT : STEP_FOLD_RIGHT;
}

static int holder_of(const Span *const *path, int depth, int top) {
    int holder = top;
    for (int level = 0; level <= depth; level++)
        holder = span_leader(path[level], holder, top);
    return holder;
}

/* Each merge uses one term up, and leaves its result in the place of the other. */
void role_lower_up(const Role *role, const int *names, Range all, Lane *lane) {
    int terms = role->child_count + 1, depth = 0, *stack = allocate(terms, sizeof(int));
    for (int term = 0; term < terms; term++) {
        stack[depth++] = term;
        for (int merges = role->terms[term].merges; merges > 0; merges--, depth--) {
            int left = stack[depth - 2], right = stack[depth - 1];
            bool keeps_right = right == role->own_term;
            int used = keeps_right ? left : right, kept = keeps_right ? right : left;
            stack[depth - 2] = kept;
            lane_add_fold(lane, keeps_right ? STEP_FOLD_LEFT : STEP_FOLD_RIGHT,
                          names[role->terms[used].peer], all,
                          kept == role->own_term ? -1 : names[role->terms[kept].peer]);
        }
    }
    lane_end_round(lane);
    if (role->parent >= 0)
        lane_add(lane, STEP_SEND, names[role->parent], all);
    lane_end_round(lane);
    free(stack);
}

void groups_lower_up(const Groups *groups, int rank, const int *tops, int blocks, Range all,
                     Lane *lane) {
    const Span *path[MAX_DEPTH];
    int own = groups->position_of[rank], width = all.count / blocks;
    for (int depth = path_to(groups, own, path) - 1; depth >= 0; depth--) {
        const Span *span = path[depth], *near = side_holding(span, own);
        const Span *other = near == span->left ? span->right : span->left;
        for (int block = 0; block < blocks; block++) {
            int top = groups->position_of[tops[block]], holder = holder_of(path, depth, top);
            if (span_leader(near, holder, top) != own)
                continue;
            int peer = groups->rank_at[span_leader(other, holder, top)];
            lane_add(lane, holder == own ? fold_from(span, other) : STEP_SEND, peer,
                     range_of(all.first + block * width, width));
        }
        lane_end_round(lane);
    }
}

void groups_lower_doubling(const Groups *groups, int rank, Range all, Lane *lane) {
    const Span *path[MAX_DEPTH];
    int own = groups->position_of[rank];
    for (int depth = path_to(groups, own, path) - 1; depth >= 0; depth--) {
        const Span *span = path[depth], *near = side_holding(span, own);
        const Span *other = near == span->left ? span->right : span->left;
        const int *peers = groups->rank_at + other->first;
        int place = own - near->first;
        lane_add(lane, fold_from(span, other), peers[place % other->size], all);
        for (; place < other->size; place += near->size)
            lane_add(lane, STEP_SEND, peers[place], all);
        lane_end_round(lane);
    }
}
