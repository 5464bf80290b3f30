/* A run's report, as the library makes it and the tool reads it. Whoever fills one owns its arrays
 * and strings. A time that was not measured is NAN, and an unknown rank is -1. */
#pragma once

#include <stdbool.h>

/* The rank that others waited for most, and its share of their waiting. */
typedef struct {
    int rank;
    double share;
} Latecomer;

typedef struct {
    const char *collective, *strategy, *reason;
    int comm_size;
    long long max_bytes, calls;
    double seconds;      /* the mean of all ranks of the job */
    double wait_seconds; /* part of `seconds` */
    double min_seconds, max_seconds;
    Latecomer last;
} ReportRow;

/* A place in the program that calls a collective. Unknown strings are empty. */
typedef struct {
    const char *collective, *object, *build_id, *function;
    long long offset; /* of the return address, as the object's symbols count */
    long long calls;
    double seconds;
    const char *file;
    int line;
} ReportSite;

typedef struct {
    const char *collective;
    int comm_size;
    long long max_bytes; /* 0 for any size */
    double speedup;      /* of the winner over the library */
    double other_bits_speedup;
} ReportRace;

typedef struct {
    int ranks, nodes;
    double seconds;  /* from MPI_Init to MPI_Finalize */
    bool is_partial; /* one rank's view of a run that had not ended */
    Latecomer last;
    ReportRow *rows;
    ReportSite *sites; /* the costliest first */
    ReportRace *races;
    int row_count, site_count, race_count;
    void *document; /* for the owner */
} Report;

/* The time in all the calls, and the part of it that is known to be waiting. */
double report_seconds(const Report *report);
double report_wait_seconds(const Report *report);

/* Whether it counts a collective among several ranks, which a strategy could serve. */
bool row_is_reroutable(const ReportRow *row);

/* The row's time without its waiting, as far as that is known. */
double row_transfer_seconds(const ReportRow *row);

/* Of the calls that a strategy could serve, the share not left native; NAN if there are none. */
double report_rerouted_share(const Report *report);

/* If all calls with data stayed native and the report says why, the first reason; otherwise NULL.
 */
const char *report_common_obstacle(const Report *report);

/* The race among the row's calls, or NULL. */
const ReportRace *report_race_of(const Report *report, const ReportRow *row);

/* A copy of the rows, the costliest first, for the caller to free. */
ReportRow *report_rows_by_time(const Report *report);
