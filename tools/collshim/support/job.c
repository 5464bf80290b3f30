#include "tools/collshim/support/job.h"

#include "base/memory.h"
#include "tools/collshim/support/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher needs a moment to take its ranks down. */
static const double GRACE_SECONDS = 5;
enum { TAIL_BYTES = 4096, TAIL_LINES = 20 };

static sigset_t watched, original_mask;
static int interruption;

void environment_set(Environment *environment, const char *name, const char *value) {
    environment->assignments =
        array_grow(environment->assignments, environment->count, sizeof(char *));
    environment->assignments[environment->count++] = format_string("%s=%s", name, value);
}

void environment_set_path(Environment *environment, const char *name, const char *path) {
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = format_string("%s%s%s", folder ? folder : "", folder ? "/" : "", path);
    environment_set(environment, name, absolute);
    free(absolute);
    free(folder);
}

void environment_free(Environment *environment) {
    for (int index = 0; index < environment->count; index++)
        free(environment->assignments[index]);
    free(environment->assignments);
    *environment = (Environment){0};
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_on_path(const char *name) {
    char *folders = string_copy(getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
    bool found = false;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = format_string("%s/%s", *folder ? folder : ".", name);
        found = is_program(path);
        free(path);
    }
    free(folders);
    return found;
}

void job_prepare(char *const *command) {
    if (!command[0])
        cli_refuse("no command to run: put it after '--', as in '-- mpirun -np 4 ...'");
    bool has_folder = strchr(command[0], '/');
    if (has_folder ? !is_program(command[0]) : !is_on_path(command[0]))
        cli_exit(STATUS_NOT_FOUND, "cannot run '%s': %s", command[0],
                 has_folder ? "not found, or not an executable file" : "not found in PATH");
    static const int signals[] = {SIGCHLD, SIGPIPE, SIGINT,  SIGTERM,
                                  SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
    sigemptyset(&watched);
    for (int index = 0; index < LENGTH(signals); index++)
        sigaddset(&watched, signals[index]);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&watched, SIGHUP);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no status to wait for */
    sigprocmask(SIG_BLOCK, &watched, &original_mask);
}

/* A file on standard input is opened anew: every run then reads the same, and a script that calls
 * us in a loop over that file keeps its place. */
static void child_detach(int output) {
    setpgid(0, 0);
    struct stat status;
    bool is_file = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
    int input = open(is_file ? "/proc/self/fd/0" : "/dev/null", O_RDONLY);
    lseek(input, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
    if (input > STDIN_FILENO) {
        dup2(input, STDIN_FILENO);
        close(input);
    }
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
}

/* With `output` negative, the child keeps our streams and process group. */
static pid_t child_start(char *const *command, const Environment *environment, int output) {
    pid_t child = fork();
    if (child < 0)
        cli_exit(STATUS_FAILED, "cannot start '%s': %s", command[0], strerror(errno));
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* SIGKILL is the one signal that we cannot pass on */
    if (output >= 0)
        child_detach(output);
    for (int index = 0; index < environment->count; index++)
        putenv(environment->assignments[index]);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    execvp(command[0], command);
    cli_say("cannot run '%s': %s", command[0], strerror(errno));
    _exit(STATUS_NOT_FOUND);
}

int job_attend(char *const *command, const Environment *environment) {
    pid_t child = child_start(command, environment, -1);
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        siginfo_t origin;
        int number = sigwaitinfo(&watched, &origin);
        /* The child has had the terminal's Ctrl-C already, and a second one makes mpirun quit
         * without cleaning up. */
        bool typed = (number == SIGINT || number == SIGQUIT) && origin.si_code == SI_KERNEL;
        if (number > 0 && number != SIGCHLD && !typed)
            kill(child, number);
    }
    return status;
}

/* Returns the signal that asks us to stop, or 0 after SIGCHLD or `seconds`. */
static int interruption_wait(double seconds) {
    struct timespec limit = {0, (long)(1e9 * fmax(0, seconds))};
    int number = sigtimedwait(&watched, NULL, &limit);
    if (number <= 0 || number == SIGCHLD)
        return 0;
    return interruption = number;
}

/* Leaves the child unreaped, so that the number of its process group cannot pass to another. */
static bool child_has_ended(pid_t child) {
    siginfo_t state = {0};
    waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT);
    return state.si_pid == child;
}

/* False if the deadline or an interruption came first. */
static bool child_wait(pid_t child, double deadline, const Progress *progress) {
    while (!child_has_ended(child)) {
        double left = deadline - clock_seconds();
        progress_draw(progress);
        if (left <= 0 || interruption_wait(fmin(left, 0.5)))
            return false;
    }
    return true;
}

static void result_explain(JobResult *result, int status) {
    char *cause = result->cause.text;
    if (result->end == JOB_TIMED_OUT)
        sprintf(cause, "timed out after %.20s", format_seconds(result->seconds).text);
    else if (WIFSIGNALED(status))
        sprintf(cause, "killed by signal %d (%.20s)", WTERMSIG(status),
                strsignal(WTERMSIG(status)));
    else
        sprintf(cause, "exit status %d", WEXITSTATUS(status));
}

JobResult job_measure(const Job *job) {
    if (interruption || interruption_wait(0))
        return (JobResult){.end = JOB_INTERRUPTED};
    int output = open(job->output_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        cli_exit(STATUS_FAILED, "cannot write '%s': %s", job->output_path, strerror(errno));
    double start = clock_seconds();
    pid_t child = child_start(job->command, job->environment, output);
    setpgid(child, child); /* the child does the same: either may run first */
    bool ended = child_wait(child, start + job->timeout_seconds, job->progress);
    JobResult result = {.seconds = clock_seconds() - start};
    if (!ended) {
        kill(-child, SIGTERM);
        child_wait(child, clock_seconds() + GRACE_SECONDS, job->progress);
        kill(-child, SIGKILL);
    }
    int status;
    waitpid(child, &status, 0);
    close(output);
    if (ended)
        result.end = status ? JOB_FAILED : JOB_SUCCEEDED;
    else
        result.end = interruption ? JOB_INTERRUPTED : JOB_TIMED_OUT;
    result_explain(&result, status);
    return result;
}

int job_interruption(void) {
    return interruption;
}

char *job_output_tail(const char *output_path) {
    char tail[TAIL_BYTES + 1];
    size_t length = 0;
    FILE *in = fopen(output_path, "r");
    if (in) {
        fseek(in, -TAIL_BYTES, SEEK_END); /* a shorter file stays at its start */
        length = fread(tail, 1, TAIL_BYTES, in);
        fclose(in);
    }
    while (length && tail[length - 1] == '\n')
        length--;
    tail[length] = '\0';
    size_t start = length;
    for (int lines = 0; start && (tail[start - 1] != '\n' || ++lines < TAIL_LINES); start--)
        if (!tail[start - 1])
            tail[start - 1] = '?';
    return format_printable(tail + start);
}

void job_output_quote(FILE *out, const char *output_path, const char *tail) {
    while (*tail) {
        int length = (int)strcspn(tail, "\n");
        fprintf(out, "  | %.*s\n", length, tail);
        tail += length + (tail[length] == '\n');
    }
    fprintf(out, "  Its output is kept in %s\n", output_path);
}
