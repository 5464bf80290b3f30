/* The input is a topology file. */
#include "tests/fuzz/support.h"

#include <sys/mman.h>
#include <unistd.h>

bool fuzz_text(char *text) {
    /* Reading a file reserves room for the largest, which is slow under a sanitizer. */
    Hostfile file;
    Problem problem = {0};
    bool parsed = hostfile_parse(&file, text, "file", &(Torus){0}, &problem);
    for (int i = 0; parsed && i < file.count; i++)
        fuzz_require(hostfile_find(&file, file.hosts[i].name) == &file.hosts[i],
                     "a host is not found by its own name");
    bool worth_surveying = parsed && file.count >= 4;
    hostfile_free(&file);
    if (!fuzz_explained(parsed, &problem) || !worth_surveying)
        return false;

    int descriptor = memfd_create("topology", 0);
    fuzz_require(dprintf(descriptor, "%s", text) >= 0, "cannot write the file");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    bool accepted = fuzz_survey(&(Hints){.topology_file = path}, NULL);
    close(descriptor);
    return accepted;
}
