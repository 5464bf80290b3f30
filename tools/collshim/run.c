/* collshim run: a job with the library preloaded, and otherwise as if we were not there. */
#include "tools/collshim/commands.h"
#include "tools/collshim/support/files.h"
#include "tools/collshim/support/install.h"
#include "tools/collshim/support/preflight.h"
#include "tools/collshim/support/submitter.h"
#include "tools/collshim/support/template.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Our parent should see the job's death as it was, but no core file of ours. */
static void signal_repeat(int number) {
    scratch_remove();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    raise(number);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void output_pin(Environment *environment, const char *variable, const char *template) {
    if (!*template)
        return;
    template_check(variable, template);
    environment_set_template(environment, variable, template);
}

/* The ranks get the files that we checked, even if the launcher starts them in another folder. */
static void paths_pin(Environment *environment, const Settings *settings) {
    const char *rules = getenv("COLLSHIM_RULES");
    if (rules && access(rules, F_OK) == 0)
        environment_set_path(environment, "COLLSHIM_RULES", rules);
    if (settings->hints.topology_file)
        environment_set_path(environment, "COLLSHIM_TOPOLOGY", settings->hints.topology_file);
    output_pin(environment, "COLLSHIM_REPORT", settings->options.report_path);
    output_pin(environment, "COLLSHIM_LEARN", settings->options.learn_path);
}

static int job_run(char *const *command, const Settings *settings) {
    Environment environment = {0};
    paths_pin(&environment, settings);
    install_drop_preload();
    install_preload(&environment);
    /* The library makes this file in MPI_Init. A report would tell as much, but slow every call.
     * A queued job gets there only after we have ended. */
    char *witness =
        command_is_submitter(command) || settings->is_off ? NULL : scratch_path("witness");
    if (witness)
        environment_set(&environment, "COLLSHIM_WITNESS", witness);
    int status = job_attend(command, &environment);
    /* A job that failed has said why, and may never have reached MPI_Init. */
    if (status == 0 && witness && access(witness, F_OK) != 0)
        cli_say("warning: %s", NOTHING_INTERCEPTED);
    environment_free(&environment);
    free(witness);
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    signal_repeat(WTERMSIG(status));
    return STATUS_SIGNAL + WTERMSIG(status);
}

static int run_main(const Command *command, char **words) {
    const char *profile = NULL;
    const Option options[] = {
        {"strategy", "RULES", "a strategy or rules for every collective", .letter = 's',
         .variable = "COLLSHIM_STRATEGY"},
        {"rules", "FILE", "a rules file", .variable = "COLLSHIM_RULES"},
        {"report", "FILE.json", "write what ran, and how long it took",
         .variable = "COLLSHIM_REPORT"},
        {"summary", NULL, "the same as a table on standard error", .variable = "COLLSHIM_SUMMARY"},
        {"profile", NULL, "reroute nothing, and give the summary or the report", .value = &profile},
        {"verify", NULL, "compare each rerouted call with the MPI library's",
         .variable = "COLLSHIM_VERIFY"},
        {"reproducible", NULL, "reductions give the same bits in any placement",
         .variable = "COLLSHIM_REPRODUCIBLE"},
        {"verbose", NULL, "print the topology and the rules at start", .letter = 'v',
         .variable = "COLLSHIM_VERBOSE"},
        TOPOLOGY_OPTIONS,
        {0}};
    Arguments arguments = cli_parse(command, options, words);
    cli_limit_words(command, &arguments, 0);
    job_prepare(arguments.job);
    if (profile) {
        unsetenv("COLLSHIM_STRATEGY");
        for (int call = 0; call < CALL_COUNT; call++) {
            char name[VARIABLE_NAME_BYTES];
            if (call < COLLECTIVE_COUNT)
                setenv(variable_of_call(call, name), "native", 1);
            else
                unsetenv(variable_of_call(call, name));
        }
        setenv("COLLSHIM_REPORT", "1", 0);
    }
    Settings settings = preflight_read();
    int status = job_run(arguments.job, &settings);
    settings_free(&settings);
    return status;
}

const Command RUN_COMMAND = {
    "run", "[OPTION...] -- LAUNCHER PROGRAM...", "Run a job with the library preloaded",
    "Options set the COLLSHIM_ variables that 'collshim list' describes. All settings are checked\n"
    "before the job starts. Arguments, streams and signals pass through.\n"
    "In the report's path, %j is the job's id, %h rank 0's host and %% a percent sign.\n"
    "\n"
    "Examples:\n"
    "  collshim run -- mpirun -np 4 ./app\n"
    "  collshim run --profile --report app.json -- mpirun -np 4 ./app\n"
    "  collshim run --rules site.rules --summary -- srun ./app input.dat\n"
    "  collshim run --report app-%j.json -- sbatch job.sh\n"
    "\n"
    "Exit status: the job's; 2 for bad input, 127 if the launcher is missing.\n",
    run_main};
