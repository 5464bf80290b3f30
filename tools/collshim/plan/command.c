/* collshim plan: what a strategy would do on an imagined machine, and what it would cost. */
#include "base/memory.h"
#include "policies/checker.h"
#include "policies/menu.h"
#include "policies/segments.h"
#include "policies/traffic.h"
#include "tools/collshim/commands.h"
#include "tools/collshim/plan/drawing.h"
#include "tools/collshim/plan/machine.h"
#include "tools/collshim/plan/node.h"
#include "tools/collshim/support/preflight.h"

#include <limits.h>

/* The checker's memory for an exchange grows with the square of the ranks. */
enum { MOST_EXCHANGING_RANKS = 1024 };

typedef struct {
    const char *ranks, *nodes, *collective, *root, *bytes, *dot, *machine;
} PlanOptions;

/* Reads the words as one value of COLLSHIM_STRATEGY, so that quotes around them are optional. */
static Rules rules_from_words(const Arguments *arguments, unsigned collectives) {
    char *text = string_copy("");
    for (int index = 0; index < arguments->word_count; index++) {
        char *longer = format_string("%s %s", text, arguments->words[index]);
        free(text);
        text = longer;
    }
    Rules rules = {0};
    Problem problem;
    if (!rules_parse_value(&rules, text, collectives, &problem))
        cli_refuse("%s", problem.text);
    if (!rules.count || !rules.list->collectives)
        cli_refuse("name a strategy to draw; 'collshim list' shows them");
    free(text);
    return rules;
}

static Choice choice_make(const Rules *rules, const Task *task, uint64_t bytes) {
    Rules defaults = rules_built_in(DEFAULT_RULES);
    Menu menu = menu_create(rules, &defaults, task->topology);
    const Choice *passed = NULL;
    unsigned obstacles = task->topology->nodes > 1 ? ONLY(OBSTACLE_SEVERAL_NODES) : 0;
    Choice choice = *menu_choose(&menu, task->collective, bytes, obstacles, &passed);
    const Strategy *strategy = &STRATEGIES[passed ? passed->strategy : choice.strategy];
    const Algorithm *algorithm = strategy->algorithm;
    bool is_shm = strategy == &STRATEGIES[STRATEGY_SHM];
    if (!algorithm && (!is_shm || passed))
        cli_refuse("this %s would use %s (%s), which has no plan to draw%s",
                   collective_name(task->collective), strategy->name, strategy->summary,
                   is_shm ? " across nodes; add --nodes 1" : "");
    if (collective_has(task->collective, NEIGHBORS))
        cli_refuse(
            "the messages of %s follow the program's own topology, so there is no plan to draw",
            collective_name(task->collective));
    bool is_one_way_tree = algorithm && algorithm->grow && task->collective <= REDUCE;
    if (!is_one_way_tree && task->topology->ranks > MOST_EXCHANGING_RANKS)
        cli_refuse("--ranks: above %d, only the trees of bcast and reduce are drawn",
                   MOST_EXCHANGING_RANKS);
    menu_free(&menu);
    rules_free(&defaults);
    return choice;
}

/* The caller frees it. `whole` is the bytes of all blocks together. */
static char *caption_create(const Strategy *strategy, const Task *task, const Plan *plans,
                            uint64_t whole) {
    Verdict verdict;
    Problem problem;
    if (!plans_check(task, plans, &verdict, &problem))
        cli_exit(STATUS_FAILED, "the plan of %s is wrong: %s", strategy->name, problem.text);
    const Topology *topology = task->topology;
    Traffic traffic = traffic_count(topology, plans);
    size_t segments = plans->direct || task->collective == ALLTOALL
                          ? 1
                          : pipeline_choose(task, plans, &(Load){whole, whole, 1, 1}).segments;
    return format_string("%s of %s bytes by %s; ranks %d, nodes %d\n"
                         "lanes         %d\n"
                         "segments      %zu\n"
                         "depth         %d\n"
                         "messages      %ld\n"
                         "crossings     %ld\n"
                         "busiest link  %.3g x the data, %.0f bytes\n",
                         collective_name(task->collective), format_bytes(whole).text,
                         strategy->name, topology->ranks, topology->nodes, plans->lanes, segments,
                         verdict.depth, traffic.messages, traffic.crossings, traffic.busiest_link,
                         traffic.busiest_link * (double)whole);
}

static void plan_show(const Rules *rules, Task task, uint64_t bytes, bool as_dot) {
    Choice choice = choice_make(rules, &task, bytes);
    const Strategy *strategy = &STRATEGIES[choice.strategy];
    if (choice.strategy == STRATEGY_SHM) {
        node_plan_print(stdout, &task, choice.parameters.algorithm, bytes, as_dot);
        return;
    }
    uint64_t whole =
        bytes *
        (collective_in(task.collective, TREE_COLLECTIVES | SCANS) ? 1 : task.topology->ranks);
    task.parameters = parameters_for_size(&choice.parameters, whole);
    Plan *plans = plans_create(strategy, &task);
    char *caption = caption_create(strategy, &task, plans, whole);
    drawing_print(stdout, &task, plans, caption, as_dot);
    free(caption);
    plans_free(plans, task.topology->ranks);
}

static int plan_main(const Command *command, char **words) {
    PlanOptions given = {.bytes = "1M"};
    const Option options[] = {
        {"ranks", "N", "the communicator's size (one for each node)", .value = &given.ranks,
         .letter = 'n'},
        {"nodes", "N", "spread the ranks evenly over this many nodes", .value = &given.nodes},
        {"collective", "NAME", "what to plan (bcast, or the first that the strategy serves)",
         .value = &given.collective, .letter = 'c'},
        {"root", "RANK", "the root (0)", .value = &given.root},
        {"bytes", "SIZE", "the message, or one rank's block (1M)", .value = &given.bytes},
        {"machine", "SHAPE", "bind a node's ranks to the cores of this hwloc description, in turn",
         .value = &given.machine},
        TOPOLOGY_OPTIONS,
        {"dot", NULL, "write a graph for Graphviz instead of text", .value = &given.dot},
        {0}};
    Arguments arguments = cli_parse(command, options, words);
    uint64_t bytes;
    if (!text_to_size(given.bytes, &bytes) || bytes > (uint64_t)1 << 40)
        cli_refuse("--bytes: '%s' is not a size from 0 to 1T, such as 64K", given.bytes);
    Rules rules = rules_from_words(
        &arguments, given.collective
                        ? ONLY(cli_collective("--collective", given.collective, &(Form){0}))
                        : ALL_COLLECTIVES);
    Settings settings = preflight_read();
    Topology topology =
        machine_imagine(cli_integer("--ranks", given.ranks, 1, INT_MAX, 0),
                        cli_integer("--nodes", given.nodes, 1, INT_MAX, 0), &settings.hints);
    if (given.machine)
        machine_bind(&topology, given.machine);
    Task task = {.topology = &topology, .collective = __builtin_ctz(rules.list->collectives)};
    int root = cli_integer("--root", given.root, 0, topology.ranks - 1, 0);
    task.root = collective_in(task.collective, ROOTED) ? root : 0;
    plan_show(&rules, task, task.collective == BARRIER ? 0 : bytes, given.dot != NULL);
    topology_free(&topology);
    settings_free(&settings);
    rules_free(&rules);
    return EXIT_SUCCESS;
}

const Command PLAN_COMMAND = {
    "plan", "STRATEGY [PARAMETER...] [OPTION...]", "Draw who sends to whom, without running MPI",
    "After the drawing come its costs. Depth is the longest chain of messages. Messages are those\n"
    "of one segment in every lane, and crossings are those that go between nodes. The busiest "
    "link\n"
    "is a directed link of the torus or, without one, a node's link to its switch.\n"
    "\n"
    "Examples:\n"
    "  collshim plan tree degree=4 --ranks 21\n"
    "  collshim plan node-tree --ranks 16 --nodes 4 --root 5 --dot | dot -Tsvg > tree.svg\n"
    "  collshim plan shm --ranks 32 --nodes 1 --machine 'pack:2 l3:2 core:8 pu:1'\n"
    "  collshim plan auto --torus 4x4x4 --collective allreduce --bytes 8M\n"
    "\n"
    "Exit status: 0, or 2 for bad input.\n",
    plan_main};
