// Preloaded in front of libc, to stand for other machines.
//
// MOCK_READV says what becomes of long reads by process_vm_readv: `log` announces them, `short`
// reads only half, `corrupt` flips a bit of byte 4,001, and `refuse` fails them. With `forbid` all
// reads fail, as in a container. MOCK_RANK limits the last three to one rank.
//
// With MOCK_PROCESSOR_STEP, rank r claims to be bound to processor r times the step.
#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool mode_is(const char *name) {
    const char *mode = getenv("MOCK_READV");
    return mode && strcmp(mode, name) == 0;
}

static long number_in(const char *variable, long fallback) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : fallback;
}

static long own_rank(void) {
    return number_in("PMIX_RANK", number_in("PMI_RANK", 0));
}

static bool is_chosen_rank(void) {
    return number_in("MOCK_RANK", own_rank()) == own_rank();
}

__attribute__((visibility("default"))) int sched_getaffinity(pid_t process, size_t bytes,
                                                             cpu_set_t *mask) {
    long step = number_in("MOCK_PROCESSOR_STEP", 0);
    CPU_ZERO_S(bytes, mask);
    if (!step)
        return syscall(SYS_sched_getaffinity, process, bytes, mask) < 0 ? -1 : 0;
    CPU_SET_S(own_rank() * step, bytes, mask);
    return 0;
}

__attribute__((visibility("default"))) ssize_t
process_vm_readv(pid_t process, const struct iovec *local, unsigned long local_count,
                 const struct iovec *remote, unsigned long remote_count, unsigned long flags) {
    bool is_long = local_count == 1 && local->iov_len > 4096;
    if ((mode_is("forbid") || (is_long && mode_is("refuse"))) && is_chosen_rank()) {
        errno = EPERM;
        return -1;
    }
    struct iovec half = {local->iov_base, local->iov_len / 2};
    ssize_t bytes =
        syscall(SYS_process_vm_readv, process, is_long && mode_is("short") ? &half : local,
                local_count, remote, remote_count, flags);
    if (is_long && mode_is("log"))
        fprintf(stderr, "mock: read %zd bytes\n", bytes);
    if (is_long && mode_is("corrupt") && is_chosen_rank())
        ((char *)local->iov_base)[4001] ^= 4;
    return bytes;
}

// ThreadSanitizer stops if a library that it was told to ignore is unloaded, as Open MPI's are.
__attribute__((visibility("default"))) int dlclose(void *library) {
    (void)library;
    return 0;
}
