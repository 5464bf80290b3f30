/* A table of text whose columns are as wide as their contents. */
#pragma once

#include <stdio.h>

typedef struct {
    const char *alignment; /* 'l' or 'r' for each column */
    char **cells;
    int cell_count;
} Table;

/* Takes one string for each column, and keeps printable copies. */
#define table_add_row(table, ...) table_add_cells(table, (const char *const[]){__VA_ARGS__})
void table_add_cells(Table *table, const char *const *cells);

/* Prints the table and frees its cells. */
void table_flush(Table *table, FILE *out, const char *indent);
