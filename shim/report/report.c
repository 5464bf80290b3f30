#include "shim/report/report.h"

#include "policies/menu.h"
#include "profile/summary.h"
#include "shim/job/job.h"
#include "shim/report/checkpoint.h"
#include "shim/report/clocks.h"
#include "shim/report/json.h"
#include "shim/report/output.h"
#include "shim/report/totals.h"

#include <stdatomic.h>
#include <sys/stat.h>

#ifdef COLLSHIM_SIMULATED
enum { HAS_THREADS = false };
#else
enum { HAS_THREADS = true };
#endif

static atomic_bool is_aborted;
static ino_t saved_inode;

static void print_json(const void *report, FILE *out) {
    json_print_report(report, is_aborted, out);
}

static void print_table(const void *report, FILE *out) {
    summary_print_report(report, SUMMARY_ROWS, out);
}

static void write_report(Report report) {
    const char *path = job.options.report_path;
    if (job.rank == 0 || report.is_partial) {
        bool is_saved = *path && output_save(path, print_json, &report);
        if (!is_saved || job.options.summary)
            output_print(print_table, &report, stderr);
    }
    totals_free(&report);
}

static ino_t inode_of_report(void) {
    struct stat status;
    return stat(job.options.report_path, &status) == 0 ? status.st_ino : 0;
}

/* If this fails, so will the last one, which says why. */
static void save_partial(const Report *report) {
    output_try_to_save(job.options.report_path, print_json, report);
    saved_inode = inode_of_report();
}

/* Another rank that aborts writes the file too, and its word is the last. */
static void save_checkpoint(void) {
    ino_t inode = inode_of_report();
    if (inode && inode != saved_inode)
        return;
    Report report = totals_of_rank();
    save_partial(&report);
    totals_free(&report);
}

void report_start(void) {
    if (!job.options.report)
        return;
    bool has_checkpoints = job.rank == 0 && *job.options.report_path && HAS_THREADS;
    if (has_checkpoints)
        save_partial(&(Report){job.ranks, job.topology.nodes, .is_partial = true, .last.rank = -1});
    clocks_start();
    if (has_checkpoints)
        checkpoints_start(save_checkpoint);
}

void report_finish(void) {
    if (!job.options.report)
        return;
    checkpoints_stop();
    /* Some ranks may be dead, so rank 0 tells only what it has seen. */
    if (!(job.obstacles & ONLY(OBSTACLE_FAULT_TOLERANCE)))
        write_report(totals_of_job());
    else if (job.rank == 0)
        write_report(totals_of_rank());
}

void report_abort(void) {
    if (!job.running || !job.options.report || atomic_exchange(&is_aborted, true))
        return;
    checkpoints_stop();
    write_report(totals_of_rank());
}
