/* Starts the user's command and sees it to its end, whatever signals arrive. */
#pragma once

#include "base/format.h"
#include "tools/collshim/support/progress.h"

#include <stdbool.h>
#include <stdio.h>

/* What a job's environment has beyond ours. Owns its "NAME=value" strings. */
typedef struct {
    char **assignments;
    int count;
} Environment;

void environment_set(Environment *environment, const char *name, const char *value);
/* The same for a path, made absolute: the launcher may start the ranks in another folder. */
void environment_set_path(Environment *environment, const char *name, const char *path);
void environment_free(Environment *environment);

typedef struct {
    char *const *command;
    const Environment *environment;
    const char *output_path; /* takes standard output and error */
    double timeout_seconds;  /* may be INFINITY */
    const Progress *progress;
} Job;

typedef enum { JOB_SUCCEEDED, JOB_FAILED, JOB_TIMED_OUT, JOB_INTERRUPTED } JobEnd;

typedef struct {
    JobEnd end;
    double seconds;
    Label cause; /* of a failure or time-out, such as "exit status 3" */
} JobResult;

/* Exits unless the command's first word is a program that can be run. From here on, signals wait
 * for a job function to take them, so that the tool never dies between two steps of its work. */
void job_prepare(char *const *command);

/* Runs a job away from the terminal, and times it. Our standard input, if it is a file, is the
 * same for every job. A time-out, or a signal to us, ends the job's whole process group. */
JobResult job_measure(const Job *job);

/* The signal that interrupted job_measure, or 0. After one, no job starts. */
int job_interruption(void);

/* Runs a command on our own streams, passes signals on to it, and returns its wait status. */
int job_attend(char *const *command, const Environment *environment);

/* The end of a job's output, printable. The caller frees it. */
char *job_output_tail(const char *output_path);

/* Prints such a tail, set off from our own text, and where the rest is. */
void job_output_quote(FILE *out, const char *output_path, const char *tail);
