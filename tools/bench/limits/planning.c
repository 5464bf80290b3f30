/* What one rank pays to plan a collective for a new root, on jobs too large to run. No MPI. */
#include "base/clock.h"
#include "base/memory.h"
#include "policies/plan_cache.h"
#include "policies/registry.h"
#include "tools/bench/median.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOTS = 5, CACHE_ROOTS = 3 * PLAN_CACHE_MAX_PLANS };

/* A rank a node is the worst case: most strategies plan over nodes. */
static const Torus TORI[] = {
    {3, {25, 20, 20}, {true, true, true}},
    {3, {50, 50, 40}, {true, true, true}},
    {3, {100, 100, 100}, {true, true, true}},
};
static const Collective TIMED[] = {BCAST, ALLREDUCE, ALLGATHER, ALLTOALL};

static double peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

static void plan_for_root(PlanCache *cache, const Strategy *strategy, Task task, int root) {
    task.root = root;
    plan_release(plan_cache_acquire(cache, strategy, &task, task.topology->ranks / 3, false));
}

static void print_cell(const Strategy *strategy, Task task) {
    int ranks = task.topology->ranks;
    double seconds[ROOTS], before = peak_bytes(), bytes = 0;
    for (int i = 0; i < ROOTS; i++) {
        PlanCache cache = {0};
        double start = clock_seconds();
        plan_for_root(&cache, strategy, task, i * (ranks / ROOTS + 7));
        seconds[i] = clock_seconds() - start;
        bytes = i ? bytes : peak_bytes() - before;
        plan_cache_free(&cache);
    }
    printf(" %10.2f %7.0f", 1e3 * median(seconds, ROOTS), bytes / ranks);
}

/* Peak memory never falls, so each cell gets a process of its own. */
static bool run_cell(const Strategy *strategy, Task task) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        print_cell(strategy, task);
        exit(0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool print_rows(const Strategy *strategy, const Topology *jobs) {
    for (int i = 0; strategy->algorithm && i < LENGTH(TIMED); i++) {
        if (!collective_in(TIMED[i], strategy_collectives(strategy)))
            continue;
        printf("%-18s %-10s", strategy->name, collective_name(TIMED[i]));
        for (int job = 0; job < LENGTH(TORI); job++)
            if (!run_cell(strategy, (Task){.topology = &jobs[job], .collective = TIMED[i]}))
                return false;
        putchar('\n');
    }
    return true;
}

static void print_cache(const Topology *job) {
    PlanCache cache = {0};
    for (int root = 0; root < CACHE_ROOTS; root++)
        plan_for_root(&cache, strategy_find("rectangle"),
                      (Task){.topology = job, .collective = BCAST}, root);
    printf("\nAfter broadcasts from %d roots, the cache holds %d plans in %zu KiB.\n", CACHE_ROOTS,
           cache.count, cache.bytes >> 10);
    plan_cache_free(&cache);
}

int main(void) {
    Topology jobs[LENGTH(TORI)];
    printf("Milliseconds for a plan, and peak bytes for each rank of the job\n%-29s", "ranks");
    for (int job = 0; job < LENGTH(TORI); job++) {
        int ranks = torus_volume(&TORI[job]);
        jobs[job] = topology_even(ranks, ranks, &TORI[job]);
        printf(" %18d", ranks);
    }
    putchar('\n');
    bool finished = true;
    for (int i = 0; finished && i < STRATEGY_COUNT; i++)
        finished = print_rows(&STRATEGIES[i], jobs);
    if (finished)
        print_cache(&jobs[0]);
    else
        fputs("\nplanning-limits: the process for this cell failed\n", stderr);
    for (int job = 0; job < LENGTH(TORI); job++)
        topology_free(&jobs[job]);
    return !finished;
}
