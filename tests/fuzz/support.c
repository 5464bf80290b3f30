#include "tests/fuzz/support.h"

#include "policies/checker.h"
#include "policies/registry.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    fuzz_text(text);
    free(text);
    return 0;
}

void fuzz_require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "FAILED: %s\n", what);
    abort();
}

bool fuzz_explained(bool accepted, const Problem *problem) {
    fuzz_require(accepted || *problem->text, "a refusal has no message");
    return accepted;
}

void fuzz_check_plans(const Strategy *strategy, const Task *task) {
    if (!strategy->algorithm || !collective_in(task->collective, strategy_collectives(strategy)))
        return;
    Plan *plans = plans_create(strategy, task);
    Verdict verdict;
    Problem problem = {0};
    if (!plans_check(task, plans, &verdict, &problem)) {
        problem_locate(&problem, "%s by %s", collective_name(task->collective), strategy->name);
        fuzz_require(false, problem.text);
    }
    plans_free(plans, task->topology->ranks);
}

static void check_topology(const Topology *topology) {
    for (int i = 0; i < STRATEGY_COUNT; i++) {
        fuzz_check_plans(&STRATEGIES[i], &(Task){topology, BCAST, .root = 4});
        fuzz_check_plans(&STRATEGIES[i], &(Task){topology, ALLREDUCE, .root = 0});
        fuzz_check_plans(&STRATEGIES[i], &(Task){topology, ALLGATHER, .root = 0});
    }
}

bool fuzz_survey(const Hints *hints, char *const *slurm) {
    RankFacts facts[FUZZ_RANKS] = {
        {"n10", .machine = 0},     {"n2", .machine = 1}, {"n10", .machine = 0},
        {"n3.site", .machine = 3}, {"n1", .machine = 4}, {"n2", .machine = 1},
    };
    for (int rank = 0; slurm && rank < FUZZ_RANKS; rank++)
        snprintf(facts[rank].slurm_address, SLURM_ADDRESS_BYTES, "%s", slurm[rank]);

    char words[4096];
    FILE *log = fmemopen(words, sizeof words, "w");
    Topology topology;
    Problem problem = {0};
    bool accepted = survey_run(facts, FUZZ_RANKS, hints, &topology, log, &problem);
    fclose(log);
    if (!fuzz_explained(accepted, &problem))
        return false;
    fuzz_require(hints_check(hints, &problem), "the job takes hints that the tool refuses");
    check_topology(&topology);
    topology_free(&topology);
    return true;
}
