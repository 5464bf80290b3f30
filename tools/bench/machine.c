#include "tools/bench/machine.h"

#include "tools/bench/group.h"
#include "tools/bench/median.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void name_processor(char *name, size_t capacity) {
    char line[256], model[64] = "unknown processor";
    int family = -1;
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file) && *line != '\n') {
        sscanf(line, "model name : %63[^\"\\\n]", model);
        sscanf(line, "cpu family : %d", &family);
    }
    if (file)
        fclose(file);
    snprintf(name, capacity, family < 0 ? "%s" : "%s, family %d", model, family);
}

Machine machine_open(bool measures) {
    Machine machine = {.window = MPI_WIN_NULL};
    name_processor(machine.processor, sizeof machine.processor);
    int rank, ranks, neighbours = 0, unit;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!measures || ranks == 1 || world_maximum(ranks > sysconf(_SC_NPROCESSORS_ONLN)) > 0)
        return machine;
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, rank < 2 ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0,
                        MPI_INFO_NULL, &node);
    if (node == MPI_COMM_NULL)
        return machine;
    MPI_Comm_size(node, &neighbours);
    if (neighbours == 2) {
        MPI_Aint bytes;
        MPI_Win_allocate_shared(rank ? 0 : 256, 1, MPI_INFO_NULL, node, &machine.turn,
                                &machine.window);
        MPI_Win_shared_query(machine.window, 0, &bytes, &unit, &machine.turn);
        machine.turn += 16;
        if (rank == 0)
            *machine.turn = 0;
        MPI_Win_fence(0, machine.window);
    }
    MPI_Comm_free(&node);
    return machine;
}

void machine_close(Machine *machine) {
    if (machine->window != MPI_WIN_NULL)
        MPI_Win_free(&machine->window);
}

double machine_line_seconds(const Machine *machine) {
    enum { SAMPLES = 5, TRIPS = 100, SPINS_BEFORE_YIELD = 1000 };
    double seconds[SAMPLES] = {0};
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int sample = 0; machine->turn && sample < SAMPLES; sample++) {
        double start = MPI_Wtime();
        for (int trip = 0; trip < TRIPS; trip++) {
            long turn;
            for (int spins = 0; (turn = *machine->turn) % 2 != rank; spins++)
                if (spins > SPINS_BEFORE_YIELD)
                    sched_yield();
            atomic_store_explicit(machine->turn, turn + 1, memory_order_release);
        }
        seconds[sample] = (MPI_Wtime() - start) / (2 * TRIPS);
    }
    return median(seconds, SAMPLES);
}
