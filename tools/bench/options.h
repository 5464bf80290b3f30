/* The benchmark's command line. Every rank parses the same words, so all reach the same verdict. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_LIST = 128, MAX_BATCHES = 1000 };

typedef enum { COMM_WORLD, COMM_SUB, COMM_STRIDED, COMM_INTER, COMM_SHORT, COMM_FIRST } CommKind;
typedef enum { TYPE_DOUBLE, TYPE_VECTOR, TYPE_STRUCT, TYPE_FRESH } TypeKind;
typedef enum { OP_SUM, OP_USER, OP_ORDERED } OpKind;

typedef struct {
    int collectives[MAX_LIST]; /* indices into COLLECTIVES */
    int collective_count;
    size_t sizes[MAX_LIST];
    int size_count;
    double seconds;
    int batches;
    int calls; /* in a batch; 0 to fit the batches to `seconds` */
    CommKind comm;
    int comm_size; /* 0 for half of the world */
    TypeKind type;
    OpKind op;
    int late_microseconds;
    bool in_place, threads, isolate, unchecked, json, help;
    char error[400]; /* empty if the command line is good */
} Options;

extern const char OPTIONS_HELP[];

void options_parse(Options *options, int argc, char **argv);

/* Adds the errors that depend on the size of the job. */
void options_check(Options *options, int ranks);
