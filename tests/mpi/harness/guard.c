#include "tests/mpi/harness/guard.h"

#include "tests/mpi/harness/harness.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t whole_pages(size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

static char *first_page(void *memory, size_t bytes) {
    return (char *)memory + bytes - whole_pages(bytes);
}

void *guard_allocate(size_t bytes) {
    size_t page = whole_pages(1), inner = whole_pages(bytes);
    char *start = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start + page, inner, PROT_READ | PROT_WRITE) == 0,
          "cannot map %zu bytes", bytes);
    // Gigabytes fault in several times faster in huge pages.
    madvise(start + page, inner, MADV_HUGEPAGE);
    return start + page + inner - bytes;
}

void guard_make_read_only(void *memory, size_t bytes) {
    CHECK(mprotect(first_page(memory, bytes), whole_pages(bytes), PROT_READ) == 0,
          "cannot protect %zu bytes", bytes);
}

void guard_free(void *memory, size_t bytes) {
    size_t page = whole_pages(1);
    munmap(first_page(memory, bytes) - page, whole_pages(bytes) + 2 * page);
}
