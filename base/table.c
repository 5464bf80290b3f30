#include "base/table.h"

#include "base/format.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void table_add_cells(Table *table, const char *const *cells) {
    size_t columns = strlen(table->alignment);
    table->cells = reallocate(table->cells, table->cell_count + columns, sizeof *table->cells);
    for (size_t column = 0; column < columns; column++)
        table->cells[table->cell_count++] = format_printable(cells[column]);
}

static void row_print(FILE *out, char **cells, const int *widths, const char *alignment) {
    int owed = 0; /* spaces are printed only in front of text, so that no line ends in them */
    for (int column = 0; alignment[column]; column++) {
        int padding = widths[column] - (int)strlen(cells[column]);
        int before = alignment[column] == 'r' ? padding : 0;
        owed += before;
        if (*cells[column]) {
            fprintf(out, "%*s%s", owed, "", cells[column]);
            owed = 0;
        }
        owed += padding - before + 2;
        free(cells[column]);
    }
    fputc('\n', out);
}

void table_flush(Table *table, FILE *out, const char *indent) {
    int columns = (int)strlen(table->alignment), *widths = allocate(columns, sizeof *widths);
    for (int cell = 0; cell < table->cell_count; cell++) {
        int width = (int)strlen(table->cells[cell]);
        if (width > widths[cell % columns])
            widths[cell % columns] = width;
    }
    for (int first = 0; first < table->cell_count; first += columns) {
        fputs(indent, out);
        row_print(out, table->cells + first, widths, table->alignment);
    }
    free(widths);
    free(table->cells);
    *table = (Table){.alignment = table->alignment};
}
