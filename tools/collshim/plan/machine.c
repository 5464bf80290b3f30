#include "tools/collshim/plan/machine.h"

#include "base/memory.h"
#include "tools/collshim/support/cli.h"
#include "topo/hints.h"
#include "topo/probe.h"

enum { MOST_RANKS = 100000 };

/* How many nodes the hints describe, or 0. The hints must have been checked. */
static int hints_count_nodes(const Hints *hints, Hostfile *file) {
    Problem problem;
    Torus torus = {0};
    if (hints->torus)
        hint_parse_torus(hints->torus, &torus, &problem);
    char *text = hints->topology_file ? text_read_file(hints->topology_file, &problem) : NULL;
    if (text)
        hostfile_parse(file, text, hints->topology_file, &torus, &problem);
    free(text);
    return file->count ? file->count : torus.axes ? torus_volume(&torus) : 0;
}

Topology machine_imagine(int ranks, int nodes, const Hints *hints) {
    if (nodes && hints->node_map)
        cli_refuse("give --nodes or a node map, not both");
    Hostfile file = {0};
    int described = hints_count_nodes(hints, &file);
    if (!ranks)
        ranks = nodes ? nodes : described;
    if (!ranks)
        cli_refuse("give the number of ranks, as in --ranks 64");
    if (ranks > MOST_RANKS)
        cli_refuse("cannot draw %d ranks; the limit is %d", ranks, MOST_RANKS);
    if (nodes > ranks)
        cli_refuse("--nodes: %d nodes need at least as many ranks, not %d", nodes, ranks);
    if (!nodes)
        nodes = described ? LESSER(described, ranks) : ranks;

    RankFacts *facts = allocate(ranks, sizeof *facts);
    for (int rank = 0; rank < ranks; rank++) {
        int node = hints->node_map ? 0 : (int)((int64_t)rank * nodes / ranks);
        facts[rank] = (RankFacts){.machine = node, .binding = {{-1, -1, -1}}};
        if (file.hosts && node < file.count)
            snprintf(facts[rank].host, HOST_NAME_BYTES, "%s", file.hosts[node].name);
        else
            snprintf(facts[rank].host, HOST_NAME_BYTES, "node%d", node);
    }
    Topology topology;
    Problem problem;
    if (!survey_run(facts, ranks, hints, &topology, NULL, &problem))
        cli_refuse("%s", problem.text);
    hostfile_free(&file);
    free(facts);
    return topology;
}

void machine_bind(Topology *topology, const char *description) {
    for (int node = 0; node < topology->nodes; node++) {
        int size = topology_node_size(topology, node);
        Binding *bindings = allocate(size, sizeof *bindings);
        if (!probe_synthetic(description, size, bindings))
            cli_refuse("--machine: '%s' is not a machine such as 'pack:2 numa:4 l3:2 core:8 pu:1'",
                       description);
        for (int place = 0; place < size; place++)
            topology->binding[topology->members[topology->first[node] + place]] = bindings[place];
        free(bindings);
    }
}
