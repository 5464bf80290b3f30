/* The input is a rules file, and also the value of a variable. */
#include "policies/menu.h"
#include "tests/fuzz/support.h"

#include <stdlib.h>
#include <string.h>

/* COLLSHIM_VERBOSE and `collshim tune` print rules, which must read back as the same. */
static void check_round_trip(const Rule *rule) {
    if (!rule->collectives)
        return;
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    rule_print(rule, out);
    fclose(out);

    Rules again = {0};
    Problem problem = {0};
    fuzz_require(rules_parse_file(&again, text, text, &problem), problem.text);
    fuzz_require(again.count == 1 && memcmp(again.list, rule, sizeof *rule) == 0, text);
    rules_free(&again);
}

static void check_rules(const Rules *rules) {
    Topology topology = topology_even(FUZZ_RANKS + 1, 3, &(Torus){0});
    for (int i = 0; i < rules->count; i++)
        check_round_trip(&rules->list[i]);
    /* Plans are slow to check, and any rule can come first. */
    for (Collective collective = 0; rules->count && collective < COLLECTIVE_COUNT; collective++)
        if (collective_in(collective, rules->list->collectives))
            fuzz_check_plans(&STRATEGIES[rules->list->strategy],
                             &(Task){&topology, collective, 0, rules->list->parameters});

    Menu menu = menu_create(rules, &(Rules){0}, &topology);
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        const Choice *passed = NULL, *choice = menu_choose(&menu, collective, 4096, 0, &passed);
        fuzz_require(collective_in(collective, strategy_collectives(&STRATEGIES[choice->strategy])),
                     "the chosen strategy does not serve the collective");
    }
    menu_free(&menu);
    topology_free(&topology);
}

bool fuzz_text(char *text) {
    bool any_accepted = false;
    for (int as_file = 0; as_file < 2; as_file++) {
        Rules rules = {0};
        Problem problem = {0};
        bool accepted = as_file ? rules_parse_file(&rules, text, "file", &problem)
                                : rules_parse_value(&rules, text, ALL_COLLECTIVES, &problem);
        if (fuzz_explained(accepted, &problem))
            check_rules(&rules);
        any_accepted |= accepted;
        rules_free(&rules);
    }
    return any_accepted;
}
