// Preloaded in place of the kernel's process_vm_readv. MOCK_READV says what becomes of long reads:
// `log` announces them, `short` reads only half, `corrupt` flips a bit of byte 4,001. With `forbid`
// every read fails, on every rank or only on MOCK_RANK, as in a container.
#include <errno.h>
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

static bool is_chosen_rank(void) {
    const char *chosen = getenv("MOCK_RANK"), *rank = getenv("PMIX_RANK");
    rank = rank ? rank : getenv("PMI_RANK");
    return !chosen || (rank && strcmp(chosen, rank) == 0);
}

__attribute__((visibility("default"))) ssize_t
process_vm_readv(pid_t process, const struct iovec *local, unsigned long local_count,
                 const struct iovec *remote, unsigned long remote_count, unsigned long flags) {
    if (mode_is("forbid") && is_chosen_rank()) {
        errno = EPERM;
        return -1;
    }
    bool is_long = local_count == 1 && local->iov_len > 4096;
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
