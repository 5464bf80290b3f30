/* A strategy applied to a task: the source of every rank's plan. Making one costs time and memory
 * linear in the ranks. */
#pragma once

#include "policies/strategy.h"

typedef struct {
    const Strategy *strategy;
    Task task;
    /* For a node-aware strategy, the rest is about its leaders alone. */
    Topology leaders;
    Forest forest; /* grown when a plan first needs it */
    int depth;
} Schedule;

/* The strategy must have an algorithm that serves the collective. The task's topology must outlive
 * the schedule. */
Schedule schedule_create(const Strategy *strategy, const Task *task);
void schedule_free(Schedule *schedule);

/* The caller frees the plan. A `staged` plan of a node-aware strategy leaves out the steps inside
 * the node, for shared memory to do instead. */
Plan schedule_plan(Schedule *schedule, int rank, bool staged);

/* The root leads its own node, and the lowest rank any other. */
int node_leader(const Topology *topology, int node, int root);
