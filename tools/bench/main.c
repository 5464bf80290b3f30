/* collshim-bench: walks the table of collectives and sizes, and prints a line for each cell. */
#include "tools/bench/machine.h"
#include "tools/bench/median.h"
#include "tools/bench/timing.h"

#include <stdio.h>
#include <string.h>

static Machine machine;

static void print_json(const Cell *cell, Timing *timing, const char *cores) {
    printf("{\"collective\": \"%s\", \"ranks\": %d, \"bytes\": %zu, \"calls\": %d, \"batches\": [",
           cell->name.text, cell->group->size, cell->bytes, timing->calls);
    for (int batch = 0; batch < timing->batches; batch++)
        printf("%s%.6g", batch ? ", " : "", timing->seconds[batch]);
    printf("], \"seconds\": %.6g, \"cores\": \"%s\", \"processor\": \"%s\"}\n",
           median(timing->seconds, timing->batches), cores, machine.processor);
}

static void print_row(const Cell *cell, Timing *timing, const char *cores) {
    static const char *said = "";
    if (strcmp(cores, said) != 0)
        printf("cores: %s\n", said = cores);
    printf("%-20s %6d %11zu %14.3f\n", cell->name.text, cell->group->size, cell->bytes,
           1e6 * median(timing->seconds, timing->batches));
}

/* A virtual machine's host may move the cores at any time. */
static const char *name_distance(double before, double after) {
    if (before == 0)
        return "";
    if ((before < NEAR_CORES_SECONDS) != (after < NEAR_CORES_SECONDS))
        return "moved";
    return before < NEAR_CORES_SECONDS ? "near" : "far";
}

static bool run_cell(Cell cell, bool prints) {
    Timing timing;
    double line_before = machine_line_seconds(&machine);
    timing_measure(&timing, &cell);
    const char *cores = name_distance(line_before, machine_line_seconds(&machine));
    bool is_right = cell.options->unchecked || world_maximum(!cell_check(&cell)) == 0;
    if (prints && is_right)
        (cell.options->json ? print_json : print_row)(&cell, &timing, cores);
    else if (prints)
        fprintf(stderr, "collshim-bench: %s of %zu bytes gave a wrong result\n", cell.name.text,
                cell.bytes);
    fflush(stdout);
    cell_free(&cell);
    return is_right;
}

static bool run_table(const Options *options, bool prints) {
    Group group = group_create(options->comm, options->cells[0].comm_size);
    bool all_right = true;
    machine = machine_open(!options->unchecked && !options->calls);
    if (prints && !options->json)
        printf("%s\n%-20s %6s %11s %14s\n", machine.processor, "collective", "ranks", "bytes",
               "microseconds");
    for (const Request *cell = options->cells; cell < options->cells + options->cell_count;
         cell++) {
        if (cell > options->cells && cell->comm_size != cell[-1].comm_size) {
            group_free(&group);
            group = group_create(options->comm, cell->comm_size);
        }
        all_right &=
            run_cell(cell_create(options, &group, &COLLECTIVES[cell->collective % COLLECTIVE_COUNT],
                                 cell->collective / COLLECTIVE_COUNT, cell->bytes),
                     prints);
    }
    group_free(&group);
    machine_close(&machine);
    return all_right;
}

int main(int argc, char **argv) {
    Options options;
    options_parse(&options, argc, argv);
    if (options.help) {
        fputs(OPTIONS_HELP, stdout);
        return 0;
    }
    int provided, rank, ranks, status = 2;
    MPI_Init_thread(&argc, &argv, options.threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    options_check(&options, ranks);
    if (options.threads && provided != MPI_THREAD_MULTIPLE)
        snprintf(options.error, sizeof options.error,
                 "--threads: this MPI lacks MPI_THREAD_MULTIPLE");
    if (!options.error[0])
        status = run_table(&options, rank == 0) ? 0 : 1;
    else if (rank == 0)
        fprintf(stderr, "collshim-bench: %s\n", options.error);
    MPI_Finalize();
    return status;
}
