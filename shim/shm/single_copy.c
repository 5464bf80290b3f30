#include "shim/shm/single_copy.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

float single_copy_cost = INFINITY;

static bool pull(int pid, const char *from, char *to, size_t bytes) {
    while (bytes) {
        struct iovec local = {to, bytes}, remote = {(char *)from, bytes};
        ssize_t copied = process_vm_readv(pid, &local, 1, &remote, 1, 0);
        if (copied <= 0)
            return false;
        from += copied, to += copied, bytes -= copied;
    }
    return true;
}

OUT_OF_LINE bool single_copy_read(int pid, const char *address, size_t bytes, const Buffer *to) {
    if (prctl(PR_GET_SECCOMP) > 0)
        return false;
    bytes = LESSER(bytes, to->bytes);
    if (!to->map)
        return pull(pid, address, to->address, bytes);
    size_t batch = SINGLE_COPY_FROM_BYTES;
    char *packed = reallocate(NULL, batch, 1);
    bool good = true;
    for (size_t done = 0; good && done < bytes; done += batch) {
        size_t length = LESSER(batch, bytes - done);
        good = pull(pid, address + done, packed, length) && buffer_write(to, done, length, packed);
    }
    free(packed);
    return good;
}

float single_copy_measure(void) {
    enum { BYTES = 256 << 10, TRIES = 3 };
    char *from = memset(reallocate(NULL, 2, BYTES), 1, 2 * (size_t)BYTES);
    Buffer to = buffer_plain(from + BYTES, BYTES);
    double single = INFINITY, plain = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = clock_seconds();
        memcpy(to.address, from, BYTES);
        double middle = clock_seconds();
        bool read = single_copy_read(getpid(), from, BYTES, &to);
        double end = clock_seconds();
        plain = LESSER(plain, middle - start);
        single = read ? LESSER(single, end - middle) : single;
    }
    free_large(from);
    return (float)(single / plain);
}
