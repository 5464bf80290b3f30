#include "tools/collshim/support/progress.h"

#include "base/format.h"
#include "tools/collshim/support/cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static Label time_left(const Progress *progress) {
    Label label = {""};
    long seconds = lround(ceil(fmax(0, progress->expected_end - clock_seconds())));
    if (progress->expected_end > 0)
        snprintf(label.text, sizeof label.text, ", %ld:%02ld left", seconds / 60, seconds % 60);
    return label;
}

void progress_draw(const Progress *progress) {
    static const char bar[] = "####################";
    enum { WIDTH = sizeof bar - 1 };
    if (!isatty(STDERR_FILENO))
        return;
    double done = (clock_seconds() - progress->start) / (progress->expected_end - progress->start);
    fprintf(stderr, "\r[%-*.*s] %s%s\033[K", WIDTH, (int)(WIDTH * fmin(1, fmax(0, done))), bar,
            progress->activity, time_left(progress).text);
}

void progress_erase(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

void progress_update(Progress *progress, const char *activity, double seconds_left) {
    if (progress->start == 0)
        progress->start = clock_seconds();
    progress->expected_end = isnan(seconds_left) ? 0 : clock_seconds() + seconds_left;
    if (!isatty(STDERR_FILENO) && strcmp(activity, progress->activity) != 0)
        cli_say("%s%s", activity, time_left(progress).text);
    snprintf(progress->activity, sizeof progress->activity, "%s", activity);
    progress_draw(progress);
}
