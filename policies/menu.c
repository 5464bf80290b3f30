#include "policies/menu.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>

const char *obstacle_text(Obstacle obstacle) {
    static const char *const texts[OBSTACLE_COUNT] = {
        [OBSTACLE_DEVICES] =
            "cannot touch GPU buffers; COLLSHIM_HOST_BUFFERS=1 says there are none",
        [OBSTACLE_FAULT_TOLERANCE] = "cannot report failed ranks, as a fault-tolerant job needs",
        [OBSTACLE_OUTSIDERS] = "cannot reach members outside MPI_COMM_WORLD",
        [OBSTACLE_NOT_SET_UP] = "is not set up before the communicator's ranks first meet",
        [OBSTACLE_NO_HOOK] = "cannot advance this call in the background under this MPI library",
        [OBSTACLE_ARGUMENTS] = "leaves these arguments to the MPI library",
        [OBSTACLE_NO_TAGS] = "ran out of message tags: too many live communicators",
        [OBSTACLE_SEVERAL_NODES] = "cannot span several nodes",
        [OBSTACLE_NO_SHARED_MEMORY] = "has no shared memory for this communicator",
        [OBSTACLE_LARGE_ELEMENT] = "cannot hold one element of this type",
        [OBSTACLE_NON_COMMUTATIVE] = "cannot serve a non-commutative operation",
        [OBSTACLE_REPRODUCIBLE] = "does not fold in the order of COLLSHIM_REPRODUCIBLE",
        [OBSTACLE_LIBRARY_FASTER] = "would be slower than the library",
        [OBSTACLE_LOST_RACE] = "measured the library to be faster",
    };
    return texts[obstacle];
}

static bool folds_reproducibly(const Rule *rule) {
    const Strategy *strategy = &STRATEGIES[rule->strategy];
    return strategy_is_ordered(strategy) && strategy_folds_in_pairs(strategy, &rule->parameters);
}

static unsigned obstacles_to(const Rule *rule, Collective collective, bool named) {
    if (rule->strategy == STRATEGY_NATIVE)
        return ONLY(OBSTACLE_REPRODUCIBLE);
    unsigned always = ONLY(OBSTACLE_DEVICES) | ONLY(OBSTACLE_FAULT_TOLERANCE) |
                      ONLY(OBSTACLE_OUTSIDERS) | ONLY(OBSTACLE_NOT_SET_UP) |
                      ONLY(OBSTACLE_NO_HOOK) | ONLY(OBSTACLE_ARGUMENTS) | ONLY(OBSTACLE_NO_TAGS) |
                      (named ? 0 : ONLY(OBSTACLE_LIBRARY_FASTER));
    if (rule->strategy == STRATEGY_SHM)
        return always | ONLY(OBSTACLE_SEVERAL_NODES) | ONLY(OBSTACLE_NO_SHARED_MEMORY) |
               ONLY(OBSTACLE_LARGE_ELEMENT);
    /* All scans keep rank order. A chain folds from the left, as `shm` does. */
    if (collective_has(collective, PREFIX))
        return always |
               (&STRATEGIES[rule->strategy] == strategy_find("ring") ? 0
                                                                     : ONLY(OBSTACLE_REPRODUCIBLE));
    return always |
           (strategy_is_ordered(&STRATEGIES[rule->strategy]) ? 0 : ONLY(OBSTACLE_NON_COMMUTATIVE)) |
           (folds_reproducibly(rule) ? 0 : ONLY(OBSTACLE_REPRODUCIBLE));
}

static bool holds(Interval interval, uint64_t value) {
    return interval.low <= value && value <= interval.high;
}

static Interval both(Interval a, Interval b) {
    return (Interval){GREATER(a.low, b.low), LESSER(a.high, b.high)};
}

typedef struct {
    const Rules *defaults;
    const Topology *topology;
    Collective collective;
    Form form;
    Choice *choices;
    int count;
} Builder;

static void add_choice(Builder *builder, Choice choice) {
    builder->choices = array_grow(builder->choices, builder->count, sizeof choice);
    builder->choices[builder->count++] = choice;
}

static Rules shm_rules, crowded_rules, candidate_rules;
static pthread_once_t shm_once = PTHREAD_ONCE_INIT, candidates_once = PTHREAD_ONCE_INIT;

static void read_candidate_rules(void) {
    candidate_rules = rules_built_in(CANDIDATE_RULES);
}

static void read_shm_rules(void) {
    shm_rules = rules_built_in(SHM_RULES);
    crowded_rules = rules_built_in(CROWDED_RULES);
}

/* `outer` is the rule that these spell out, if it is a plain `shm`. */
static void add_rules(Builder *builder, const Rules *rules, Interval within, bool named,
                      const Rule *outer) {
    const Topology *topology = builder->topology;
    uint64_t ranks = topology->ranks;
    Form form = named && !outer ? builder->form : FORM_BLOCKING;
    for (int i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->list[i];
        Interval total = rule->when[QUANTITY_TOTAL];
        Interval bytes =
            both(both(rule->when[QUANTITY_BYTES], within),
                 (Interval){(total.low + ranks - 1) / ranks,
                            total.high == UINT64_MAX ? total.high : total.high / ranks});
        if (!collective_in(builder->collective, rule->collectives) || rule->form != form ||
            bytes.low > bytes.high || !holds(rule->when[QUANTITY_RANKS], ranks) ||
            !holds(rule->when[QUANTITY_NODES], topology->nodes) ||
            !holds(rule->when[QUANTITY_PPN], (ranks + topology->nodes - 1) / topology->nodes) ||
            !holds(rule->when[QUANTITY_AXES], topology->torus.axes))
            continue;
        Parameters parameters = rule->parameters;
        if (outer && outer->parameters.chunk)
            parameters.chunk = outer->parameters.chunk;
        bool is_plain_shm = rule->strategy == STRATEGY_SHM && parameters.algorithm == SHM_BEST;
        if (is_plain_shm && topology->crowded)
            add_rules(builder, &crowded_rules, bytes, named, rule);
        if (rule->strategy == STRATEGY_AUTO)
            add_rules(builder, builder->defaults, bytes, false, NULL);
        else if (is_plain_shm)
            add_rules(builder, &shm_rules, bytes, named, rule);
        else
            add_choice(builder,
                       (Choice){.bytes = bytes,
                                .blocked_by = obstacles_to(rule, builder->collective, named),
                                .named = named,
                                .any_algorithm = outer != NULL,
                                .strategy = rule->strategy,
                                .parameters = parameters});
    }
}

Menu menu_create_for(Form form, const Rules *named, const Rules *defaults,
                     const Topology *topology) {
    const Interval any = {0, UINT64_MAX};
    pthread_once(&shm_once, read_shm_rules);
    Menu menu;
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        Builder builder = {defaults, topology, collective, .form = form};
        if (form != FORM_BLOCKING)
            add_rules(&builder, named, any, true, NULL);
        builder.form = FORM_BLOCKING;
        add_rules(&builder, named, any, true, NULL);
        add_rules(&builder, defaults, any, false, NULL);
        add_choice(&builder, (Choice){.bytes = any, .strategy = STRATEGY_NATIVE});
        menu.choices[collective] = builder.choices;
    }
    return menu;
}

Menu menu_create(const Rules *named, const Rules *defaults, const Topology *topology) {
    return menu_create_for(FORM_BLOCKING, named, defaults, topology);
}

Choice *menu_list_candidates(const Topology *topology, Collective collective, int *count) {
    pthread_once(&shm_once, read_shm_rules);
    pthread_once(&candidates_once, read_candidate_rules);
    Builder builder = {&(Rules){0}, topology, .collective = collective};
    add_rules(&builder, &candidate_rules, (Interval){0, UINT64_MAX}, false, NULL);
    *count = builder.count;
    return builder.choices;
}

void menu_free(Menu *menu) {
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        free(menu->choices[collective]);
}

static bool always_takes(const Choice *choice, int strategy, unsigned obstacles,
                         unsigned possible) {
    for (;; choice++) {
        if (choice->blocked_by & obstacles)
            continue;
        if (choice->strategy != strategy || (choice->blocked_by & possible))
            return false;
        if (choice->bytes.low == 0 && choice->bytes.high == UINT64_MAX)
            return true;
    }
}

unsigned menu_always(const Menu *menu, int strategy, unsigned obstacles, unsigned in_reductions) {
    unsigned collectives = 0;
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (always_takes(menu->choices[collective], strategy, obstacles_for(collective, obstacles),
                         collective_has(collective, REDUCES) ? in_reductions : 0))
            collectives |= ONLY(collective);
    return collectives;
}
