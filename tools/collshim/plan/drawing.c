#include "tools/collshim/plan/drawing.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A branch that gets deeper than this starts again at the margin. */
enum { DEEPEST = 16, INDENT = 4 };

typedef struct {
    FILE *out;
    const Task *task;
    const Plan *plans;
    int lane;
    int *parent;  /* by rank; -1 until the walk from the root reaches it */
    int *pending; /* ranks whose branches are still to be drawn */
    int pending_count;
    char margin[DEEPEST * INDENT + 1];
} Drawing;

static void node_print(FILE *out, const Topology *topology, int node) {
    fprintf(out, "node %d", node);
    for (int axis = 0; axis < topology->torus.axes; axis++)
        fprintf(out, "%s%d", axis ? "," : " at ", topology->node[node].point.at[axis]);
}

static void rank_print(FILE *out, const Topology *topology, int rank) {
    fprintf(out, "%d", rank);
    if (topology->torus.axes || (topology->nodes > 1 && topology->nodes < topology->ranks)) {
        fputs(" (", out);
        node_print(out, topology, topology->node_of[rank]);
        fputs(")", out);
    }
}

/* Walks outward from the root. It is a tree if no step joins ranks other than parent and child. */
static bool tree_find(Drawing *drawing) {
    int *queue = drawing->pending, count = 1, root = drawing->task->root;
    memset(drawing->parent, -1, drawing->task->topology->ranks * sizeof(int));
    queue[0] = drawing->parent[root] = root;
    for (int next = 0; next < count; next++) {
        int rank = queue[next];
        const Lane *lane = &drawing->plans[rank].lane[drawing->lane];
        for (const Step *step = lane->steps; step < lane->steps + lane->count; step++) {
            if (drawing->parent[step->peer] < 0)
                drawing->parent[queue[count++] = step->peer] = rank;
            if (drawing->parent[step->peer] != rank && drawing->parent[rank] != step->peer)
                return false;
        }
    }
    return true;
}

/* A rank's children in the order of its steps. Each is given once, by forgetting its parent. */
static int *children_take(Drawing *drawing, int rank, int *count) {
    const Lane *lane = &drawing->plans[rank].lane[drawing->lane];
    int *children = allocate(lane->count, sizeof *children);
    *count = 0;
    for (const Step *step = lane->steps; step < lane->steps + lane->count; step++) {
        if (step->peer != rank && drawing->parent[step->peer] == rank) {
            drawing->parent[step->peer] = -1;
            children[(*count)++] = step->peer;
        }
    }
    return children;
}

static bool has_children(const Drawing *drawing, int rank) {
    const Lane *lane = &drawing->plans[rank].lane[drawing->lane];
    for (const Step *step = lane->steps; step < lane->steps + lane->count; step++)
        if (drawing->parent[step->peer] == rank)
            return true;
    return false;
}

static void branch_print(Drawing *drawing, int rank, size_t depth) {
    rank_print(drawing->out, drawing->task->topology, rank);
    if (depth == DEEPEST && has_children(drawing, rank)) {
        fputs(" ...\n", drawing->out);
        drawing->pending[drawing->pending_count++] = rank;
        return;
    }
    fputc('\n', drawing->out);
    int count, *children = children_take(drawing, rank, &count);
    for (int index = 0; index < count; index++) {
        bool last = index == count - 1;
        fprintf(drawing->out, "%.*s%s", (int)depth * INDENT, drawing->margin,
                last ? "`-- " : "|-- ");
        sprintf(drawing->margin + depth * INDENT, last ? "    " : "|   ");
        branch_print(drawing, children[index], depth + 1);
    }
    free(children);
}

static void tree_print(Drawing *drawing) {
    drawing->pending[0] = drawing->task->root;
    drawing->pending_count = 1;
    for (int next = 0; next < drawing->pending_count; next++) {
        fputs(next ? "... " : "", drawing->out);
        branch_print(drawing, drawing->pending[next], 0);
    }
}

static void rounds_print(const Drawing *drawing) {
    fputs("Each rank's rounds. >N sends to N, <N receives from N, +N receives and folds.\n",
          drawing->out);
    for (int rank = 0; rank < drawing->task->topology->ranks; rank++) {
        const Lane *lane = &drawing->plans[rank].lane[drawing->lane];
        rank_print(drawing->out, drawing->task->topology, rank);
        fputc(':', drawing->out);
        for (int index = 0; index < lane->count; index++) {
            const Step *step = &lane->steps[index];
            fprintf(drawing->out, "%s %c%d", index && step[-1].ends_round ? " |" : "",
                    step->kind == STEP_SEND ? '>'
                    : step_folds(step)      ? '+'
                                            : '<',
                    step->peer);
        }
        fputc('\n', drawing->out);
    }
}

static void drawing_print_text(FILE *out, const Task *task, const Plan *plans) {
    Drawing drawing = {.out = out,
                       .task = task,
                       .plans = plans,
                       .parent = allocate(task->topology->ranks, sizeof(int)),
                       .pending = allocate(task->topology->ranks, sizeof(int))};
    for (; drawing.lane < plans->lanes; drawing.lane++) {
        if (plans->lanes > 1)
            fprintf(out, "lane %d:\n", drawing.lane);
        if (tree_find(&drawing))
            tree_print(&drawing);
        else
            rounds_print(&drawing);
        fputc('\n', out);
    }
    free(drawing.pending);
    free(drawing.parent);
}

static void dot_ranks_print(FILE *out, const Topology *topology) {
    for (int node = 0; node < topology->nodes; node++) {
        if (topology->nodes < topology->ranks) {
            fprintf(out, "  subgraph cluster_%d { style=rounded; color=gray; label=\"", node);
            node_print(out, topology, node);
            fputs("\";", out);
            for (int index = topology->first[node]; index < topology->first[node + 1]; index++)
                fprintf(out, " %d;", topology->members[index]);
            fputs(" }\n", out);
        } else if (topology->torus.axes) {
            fprintf(out, "  %d [shape=ellipse, label=\"\\N", topology->members[node]);
            for (int axis = 0; axis < topology->torus.axes; axis++)
                fprintf(out, "%s%d", axis ? "," : "\\n", topology->node[node].point.at[axis]);
            fputs("\"];\n", out);
        }
    }
}

static void dot_lane_print(FILE *out, const Topology *topology, const Plan *plans, int lane) {
    int *drawn_by = allocate(topology->ranks, sizeof *drawn_by); /* the last sender, plus 1 */
    for (int rank = 0; rank < topology->ranks; rank++) {
        const Lane *steps = &plans[rank].lane[lane];
        for (const Step *step = steps->steps; step < steps->steps + steps->count; step++) {
            if (step->kind != STEP_SEND || step->peer == rank || drawn_by[step->peer] == rank + 1)
                continue;
            drawn_by[step->peer] = rank + 1;
            bool crosses = topology->node_of[rank] != topology->node_of[step->peer];
            fprintf(out, "  %d -> %d [color=%d%s];\n", rank, step->peer, 1 + lane % 8,
                    crosses ? "" : ", style=dashed");
        }
    }
    free(drawn_by);
}

static void drawing_print_dot(FILE *out, const Task *task, const Plan *plans, const char *caption) {
    fputs("digraph plan {\n  fontname=monospace; label=\"", out);
    for (; *caption; caption++)
        fprintf(out, *caption == '\n' ? "\\l" : "%c", *caption);
    fputs(
        "\";\n  node [shape=circle, fontname=sans];\n  edge [colorscheme=dark28, penwidth=1.5];\n",
        out);
    dot_ranks_print(out, task->topology);
    if (collective_in(task->collective, ROOTED))
        fprintf(out, "  %d [peripheries=2];\n", task->root);
    for (int lane = 0; lane < plans->lanes; lane++)
        dot_lane_print(out, task->topology, plans, lane);
    fputs("}\n", out);
}

void drawing_print(FILE *out, const Task *task, const Plan *plans, const char *caption,
                   bool as_dot) {
    if (as_dot) {
        drawing_print_dot(out, task, plans, caption);
    } else {
        drawing_print_text(out, task, plans);
        fputs(caption, out);
    }
}
