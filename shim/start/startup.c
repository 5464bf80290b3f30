#include "shim/start/startup.h"

#include "base/memory.h"
#include "shim/comm/states.h"
#include "shim/engine/bundles.h"
#include "shim/engine/watchdog.h"
#include "shim/job/hook.h"
#include "shim/job/job.h"
#include "shim/report/findings.h"
#include "shim/report/json.h"
#include "shim/report/output.h"
#include "shim/report/report.h"
#include "shim/route/budget.h"
#include "shim/start/platform.h"
#include "shim/types/derived.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What rank 0 tells the others before the arrays that follow. */
typedef struct {
    bool good;
    int rules, nodes, switch_levels;
    Torus torus;
    Options options;
} Summary;

static void share(void *data, size_t count, size_t size) {
    library.Bcast(data, (int)(count * size), MPI_BYTE, 0, job.comm);
}

static void log_rules(const char *title, const Rules *rules) {
    for (int i = 0; i < rules->count; i++) {
        fprintf(stderr, "collshim: %s: ", title);
        rule_print(&rules->list[i], stderr);
    }
}

/* Rank 0 alone reads variables and files, so there is one message and no room to disagree. */
static Summary decide(const RankFacts *facts) {
    Settings settings;
    Problem problem;
    bool good = settings_read(&settings, environ, stderr, &problem) &&
                output_resolve("COLLSHIM_REPORT", settings.options.report_path, &problem) &&
                output_resolve("COLLSHIM_LEARN", settings.options.learn_path, &problem) &&
                survey_run(facts, job.ranks, &settings.hints, &job.topology,
                           settings.options.verbose ? stderr : NULL, &problem);
    if (!good)
        fprintf(stderr, "collshim: %s\n", problem.text);
    if (good && settings.options.verbose) {
        log_rules("your rule", &settings.rules);
        log_rules("built-in rule", &job.defaults);
    }
    if (good && settings.options.report)
        json_note_context(facts);
    if (settings.witness)
        close(open(settings.witness, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    job.named = settings.rules;
    return (Summary){.good = good,
                     .rules = job.named.count,
                     .nodes = job.topology.nodes,
                     .switch_levels = job.topology.switch_levels,
                     .torus = job.topology.torus,
                     .options = settings.options};
}

static void agree(const RankFacts *own) {
    RankFacts *facts = allocate(job.rank == 0 ? job.ranks : 0, sizeof *facts);
    library.Gather(own, sizeof *own, MPI_BYTE, facts, sizeof *own, MPI_BYTE, 0, job.comm);
    Summary summary = job.rank == 0 ? decide(facts) : (Summary){0};
    free_large(facts);
    share(&summary, 1, sizeof summary);
    if (!summary.good) {
        library.Finalize();
        exit(EXIT_FAILURE);
    }
    Topology *topology = &job.topology;
    if (job.rank != 0) {
        job.named = (Rules){allocate(summary.rules, sizeof(Rule)), summary.rules};
        *topology = topology_create(job.ranks, summary.nodes);
        topology->torus = summary.torus;
        topology->switch_levels = summary.switch_levels;
    }
    job.options = summary.options;
    share(job.named.list, summary.rules, sizeof(Rule));
    share(topology->node_of, job.ranks, sizeof(int));
    share(topology->binding, job.ranks, sizeof(Binding));
    share(topology->node, summary.nodes, sizeof(Node));
    topology_index(topology);
}

/* Verification that has nothing to check must not pass for a success. */
static void warn_of_obstacles(void) {
    if (job.rank == 0 && job.obstacles && (job.options.verify || job.options.verbose))
        fprintf(stderr, "collshim: warning: calls with data stay native%s, since the shim %s\n",
                job.options.verify ? " and are not verified" : "",
                obstacle_text(__builtin_ctz(job.obstacles)));
}

void startup_run(void) {
    int *tag_limit, found, thread_level;
    PMPI_Query_thread(&thread_level);
    job.threaded = thread_level == MPI_THREAD_MULTIPLE;
    PMPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &tag_limit, &found);
    job.tag_limit = *tag_limit;
    PMPI_Comm_group(MPI_COMM_WORLD, &job.group);

    job.defaults = rules_built_in(DEFAULT_RULES);
    RankFacts facts = {0};
    platform_join(&facts);
    agree(&facts);
    platform_start(startup_undo);
    PMPI_Comm_set_errhandler(job.comm, MPI_ERRORS_RETURN);
    layouts_start();
    job.has_hook = hook_exists();
    job.races = job.options.adapt != ADAPT_NEVER && !job.options.verify && !job.obstacles;
    job.running = true;
    states_start();
    warn_of_obstacles();
    report_start();
    budget_start();
}

void startup_undo(void) {
    if (!job.running)
        return;
    job.running = false;
    hook_stop();
    bundles_stop();
    states_stop();
    watchdog_stop();
    findings_finish();
    report_finish();
    histories_stop();
    teams_stop();
    layouts_stop();
    platform_stop();
    PMPI_Group_free(&job.group);
    library.Comm_free(&job.comm);
}
