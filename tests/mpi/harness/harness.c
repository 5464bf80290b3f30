#include "tests/mpi/harness/harness.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void harness_fail(const char *file, int line, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
    _exit(1);
}

long harness_setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

int comm_rank(MPI_Comm comm) {
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int comm_size(MPI_Comm comm) {
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

MPI_Comm comm_split(MPI_Comm comm, int color, int key) {
    MPI_Comm part;
    MPI_Comm_split(comm, color, key, &part);
    return part;
}

MPI_Comm comm_shuffle(MPI_Comm comm, uint32_t seed) {
    return comm_split(comm, 0, (int)(mix(mix(seed, comm_rank(comm)), 1) % 1000));
}

int draw(uint32_t *state, int limit) {
    *state = *state * 1664525U + 1013904223U;
    return (int)(mix(*state, 0) % (uint32_t)limit);
}

long resident_kilobytes(void) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%*d %ld", &pages) == 1, "cannot read /proc/self/statm");
    fclose(file);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

int descriptor_count(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder, "cannot list /proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

void check_growth(long before, long most_kilobytes) {
    const char *sanitizer = getenv("TEST_SANITIZER_RUNTIME");
    long growth = resident_kilobytes() - before;
    CHECK((sanitizer && *sanitizer) || growth <= most_kilobytes,
          "memory grew by %ld KiB, over the %ld allowed", growth, most_kilobytes);
}
