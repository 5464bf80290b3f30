#include "shim/report/checkpoint.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

static const double LEAST_GAP_SECONDS = 0.1, MOST_GAP_SECONDS = 30, GAP_SHARE = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopped;
static pthread_t thread;
static bool is_running;
static void (*save_now)(void);

static void *keep_saving(void *unused) {
    double start = clock_seconds();
    pthread_mutex_lock(&lock);
    while (is_running) {
        double now = clock_seconds();
        double due =
            now + fmin(fmax(GAP_SHARE * (now - start), LEAST_GAP_SECONDS), MOST_GAP_SECONDS);
        struct timespec deadline = {(time_t)due, (long)(fmod(due, 1) * 1e9)};
        pthread_cond_timedwait(&stopped, &lock, &deadline);
        if (is_running)
            save_now();
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void checkpoints_start(void (*save)(void)) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&stopped, &attributes);
    pthread_condattr_destroy(&attributes);
    save_now = save;
    sigset_t all, programs;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    pthread_mutex_lock(&lock);
    is_running = pthread_create(&thread, NULL, keep_saving, NULL) == 0;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
}

void checkpoints_stop(void) {
    pthread_mutex_lock(&lock);
    bool was_running = is_running;
    is_running = false;
    pthread_mutex_unlock(&lock);
    if (!was_running)
        return;
    pthread_cond_signal(&stopped);
    pthread_join(thread, NULL);
}
