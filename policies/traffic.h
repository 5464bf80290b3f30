/* What a set of plans puts on the network. Loads are in whole messages: a link with load 0.5
 * carries half of the collective's data, whatever its size. */
#pragma once

#include "policies/plan.h"
#include "topo/topology.h"

typedef struct {
    long messages;       /* over all lanes */
    long crossings;      /* messages between different nodes, over all lanes */
    int most_entries;    /* messages that enter one node in one lane */
    double busiest_link; /* a directed link of the torus, or a node's link to its switch */
} Traffic;

/* `plans` has one plan for each rank. On a torus, messages are routed axis by axis. */
Traffic traffic_count(const Topology *topology, const Plan *plans);
