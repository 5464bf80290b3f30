#include "shim/report/json.h"

#include "base/format.h"
#include "shim/job/job.h"
#include "shim/report/findings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPORT_FORMAT = 1 };

static char *context;

static void print_string(const char *before, const char *text, FILE *out) {
    char *printable = format_printable(text);
    fprintf(out, "%s\"", before);
    for (const char *at = printable; *at; at++)
        fprintf(out, strchr("\"\\\n\t", *at) ? "\\u%04x" : "%c", *at);
    fputc('"', out);
    free(printable);
}

static void print_seconds(const char *name, double seconds, FILE *out) {
    fprintf(out, isnan(seconds) ? ", \"%s\": null" : ", \"%s\": %.9f", name, seconds);
}

static void print_settings(FILE *out) {
    const char *comma = "";
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strncmp(*entry, "COLLSHIM_", strlen("COLLSHIM_")) != 0)
            continue;
        char *name = format_string("%.*s", (int)(equals - *entry), *entry);
        print_string(comma, name, out);
        print_string(": ", equals + 1, out);
        comma = ", ";
        free(name);
    }
}

void json_note_context(const RankFacts *facts) {
    size_t bytes;
    FILE *out = open_memstream(&context, &bytes);
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    print_string(",\n \"program\": ", program_invocation_name, out);
    print_string(", \"library\": ", version, out);
    fputs(", \"version\": \"" COLLSHIM_VERSION "\",\n \"hosts\": [", out);
    const Topology *topology = &job.topology;
    for (int node = 0; node < topology->nodes; node++)
        print_string(node ? ", " : "", facts[topology->members[topology->first[node]]].host, out);
    fputs("],\n \"settings\": {", out);
    print_settings(out);
    fputc('}', out);
    fclose(out);
}

static void print_latecomer(Latecomer last, FILE *out) {
    if (last.rank >= 0)
        fprintf(out, ", \"last_rank\": %d, \"last_share\": %.3f", last.rank, last.share);
}

static void print_row(const ReportRow *row, bool is_partial, FILE *out) {
    print_string("\n  {\"collective\": ", row->collective, out);
    print_string(", \"strategy\": ", row->strategy, out);
    fprintf(out, ", \"comm_size\": %d, \"max_bytes\": %lld, \"calls\": %lld", row->comm_size,
            row->max_bytes, row->calls);
    print_seconds("seconds", row->seconds, out);
    bool is_unknown = !is_partial && isnan(row->wait_seconds);
    print_seconds("wait_seconds", is_unknown ? 0 : row->wait_seconds, out);
    fputs(is_unknown ? ", \"wait_unknown\": true" : "", out);
    print_seconds("min_seconds", row->min_seconds, out);
    print_seconds("max_seconds", row->max_seconds, out);
    print_latecomer(row->last, out);
    print_string(", \"reason\": ", row->reason, out);
    fputc('}', out);
}

static void print_site(const ReportSite *site, FILE *out) {
    print_string("\n  {\"collective\": ", site->collective, out);
    fprintf(out, ", \"calls\": %lld", site->calls);
    print_seconds("seconds", site->seconds, out);
    print_string(", \"function\": ", site->function, out);
    print_string(", \"object\": ", site->object, out);
    print_string(", \"build_id\": ", site->build_id, out);
    fprintf(out, ", \"offset\": %lld}", site->offset);
}

void json_print_report(const Report *report, bool is_aborted, FILE *out) {
    fprintf(out, "{\"format\": %d, \"ranks\": %d, \"nodes\": %d", REPORT_FORMAT, report->ranks,
            report->nodes);
    print_seconds("seconds", report->seconds, out);
    fputs(report->is_partial ? ", \"partial\": true" : "", out);
    fputs(is_aborted ? ", \"aborted\": true" : "", out);
    print_latecomer(report->last, out);
    fprintf(out, "%s,\n \"rows\": [", context ? context : "");
    for (int index = 0; index < report->row_count; index++) {
        fputs(index ? "," : "", out);
        print_row(&report->rows[index], report->is_partial, out);
    }
    fputs("],\n \"sites\": [", out);
    for (int index = 0; index < report->site_count; index++) {
        fputs(index ? "," : "", out);
        print_site(&report->sites[index], out);
    }
    fputs("],\n \"races\": [", out);
    findings_print_json(out);
    fputs("]}\n", out);
}
