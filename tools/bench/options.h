/* The benchmark's command line. Every rank parses the same words, so all reach the same verdict. */
#pragma once

#include <stdbool.h>

enum { MAX_LIST = 128, MAX_CELLS = 2048, MAX_BATCHES = 1000, PAGE_BYTES = 4096 };

typedef enum { COMM_WORLD, COMM_SUB, COMM_STRIDED, COMM_INTER, COMM_SHORT, COMM_FIRST } CommKind;
typedef enum { TYPE_DOUBLE, TYPE_VECTOR, TYPE_STRUCT, TYPE_FRESH } TypeKind;
typedef enum { OP_SUM, OP_USER, OP_ORDERED } OpKind;

typedef struct {
    int collective; /* an index into COLLECTIVES, plus COLLECTIVE_COUNT times its Form */
    int bytes;
    int comm_size; /* 0 for the world, or half of it where groups are asked for */
} Request;

typedef struct {
    Request cells[MAX_CELLS];
    int cell_count;
    int collectives[MAX_LIST];
    int collective_count;
    int sizes[MAX_LIST];
    int size_count;
    double seconds;
    int batches;
    int calls; /* in a batch; 0 to fit the batches to `seconds` */
    CommKind comm;
    int comm_size;
    TypeKind type;
    OpKind op;
    int offset; /* of the buffers in their pages; -1 to vary it */
    int late_microseconds;
    bool in_place, threads, isolate, unchecked, json, help;
    char error[480]; /* empty if the command line is good */
} Options;

extern const char OPTIONS_HELP[];

void options_parse(Options *options, int argc, char **argv);

/* Adds the errors that depend on the size of the job. */
void options_check(Options *options, int ranks);
