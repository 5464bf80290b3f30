/* Takes a block-cyclic tensor through four layouts, over and over, and checks every tile.
 * An ordinary MPI program, of the kind that makes many communicators and uses each briefly. */
#include "examples/redistribute/moves.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: mpirun -np N redistribute [--tiles N] [--items N] [--repeats N] [--never-free]\n"
    "  --tiles N     tiles along each of the tensor's three modes (6)\n"
    "  --items N     doubles in a tile (512); the whole tensor has fewer than 2^31\n"
    "  --repeats N   times to go through the layouts (20)\n"
    "  --never-free  leak every communicator\n";

static const Layout FIRST_LAYOUT = {{0, 1}};

static const struct {
    const char *name;
    void (*run)(const Grid *grid, const Move *move);
    Layout layout;
} STAGES[] = {
    {"permute", move_permute, {{1, 0}}},
    {"replicate", move_replicate, {{2, REPLICATED}}},
    {"gather", move_gather, {{REPLICATED, REPLICATED}}},
};
enum { STAGE_COUNT = sizeof STAGES / sizeof *STAGES };

/* Returns the word that is wrong, if there is one. */
static const char *parse_options(Grid *grid, int *repeats, char **words) {
    for (; *words; words++) {
        int *setting = !strcmp(*words, "--tiles")     ? &grid->tiles_per_mode
                       : !strcmp(*words, "--items")   ? &grid->tile_items
                       : !strcmp(*words, "--repeats") ? repeats
                                                      : NULL;
        if (!strcmp(*words, "--never-free")) {
            grid->keeps_communicators = true;
            continue;
        }
        if (!setting || !words[1])
            return *words;
        char *end;
        long number = strtol(*++words, &end, 10);
        if (*end || number < 1 || number > INT_MAX)
            return *words;
        *setting = (int)number;
        double side = grid->tiles_per_mode;
        if (side * side * side * grid->tile_items > INT_MAX)
            return *words;
    }
    return NULL;
}

/* Adds each stage's time to `seconds`, and returns the number of faults on this rank. */
static int run_stages(const Grid *grid, int repeats, double *seconds) {
    Tiles tiles[2] = {tiles_create(grid), tiles_create(grid)}, outgoing = tiles_create(grid);
    int faults = 0;
    for (int version = 0; version < repeats; version++) {
        Layout layout = FIRST_LAYOUT;
        tiles_generate(grid, &tiles[0], layout, version);
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            Move move = {layout, STAGES[stage].layout, &tiles[stage % 2], &tiles[(stage + 1) % 2],
                         &outgoing};
            double start = MPI_Wtime();
            STAGES[stage].run(grid, &move);
            seconds[stage] += MPI_Wtime() - start;
            layout = move.to_layout;
            faults += tiles_count_faults(grid, move.to, layout, version);
        }
    }
    tiles_free(&tiles[0]);
    tiles_free(&tiles[1]);
    tiles_free(&outgoing);
    return faults;
}

static int run_and_print(const Grid *grid, int repeats) {
    double seconds[STAGE_COUNT] = {0}, total = 0;
    int faults = run_stages(grid, repeats, seconds);
    MPI_Allreduce(MPI_IN_PLACE, &faults, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, seconds, STAGE_COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (grid->rank == 0) {
        printf("%d tiles on a %dx%d grid, %d times: %d faults\n", grid_tile_count(grid),
               grid->extents[AXIS_ROW], grid->extents[AXIS_COLUMN], repeats, faults);
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            printf("%-10s %.6f s\n", STAGES[stage].name, seconds[stage] / grid->size);
            total += seconds[stage] / grid->size;
        }
        printf("%-10s %.6f s\n", "total", total);
    }
    return faults != 0;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    Grid grid = {.tiles_per_mode = 6, .tile_items = 512};
    MPI_Comm_rank(MPI_COMM_WORLD, &grid.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &grid.size);
    MPI_Dims_create(grid.size, AXES, grid.extents);
    int repeats = 20;
    const char *wrong = parse_options(&grid, &repeats, argv + 1);
    if (wrong && grid.rank == 0)
        fprintf(stderr, "redistribute: cannot use '%s'\n%s", wrong, USAGE);
    int status = wrong ? 2 : run_and_print(&grid, repeats);
    MPI_Finalize();
    return status;
}
