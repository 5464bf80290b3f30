/* Which libraries are loaded says little. Distributions link GPU loaders into everything, and a
 * program may open its runtime long after MPI_Init. So this asks the kernel's device files. */
#include "shim/process/devices.h"

#include "shim/process/loaded.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086 };

/* A processor's built-in graphics borrows no more of the main memory than this. */
static const long long BUILT_IN_MEMORY_BYTES = 2LL << 30;

/* A batch system's or container's device filter fails this too, and no driver wakes up for it. */
static bool can_open(const char *path) {
    return access(path, R_OK | W_OK) == 0;
}

static int count_matching(const char *pattern, bool (*test)(const char *path)) {
    glob_t found;
    int count = 0;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            count += can_open(found.gl_pathv[i]) && (!test || test(found.gl_pathv[i]));
    globfree(&found);
    return count;
}

/* A number about the card behind /dev/dri/NAME, or -1. */
static long long card_number(const char *node, const char *attribute) {
    char path[PATH_MAX], text[32] = "-1";
    snprintf(path, sizeof path, "/sys/class/drm/%s/device/%s", basename(node), attribute);
    FILE *file = fopen(path, "re");
    if (file && !fgets(text, sizeof text, file))
        *text = '\0';
    if (file)
        fclose(file);
    return strtoll(text, NULL, 0);
}

static bool is_intel(const char *node) {
    return card_number(node, "vendor") == VENDOR_INTEL;
}

/* Intel's built-in graphics always has the same place on the first bus. */
static bool is_intel_card(const char *node) {
    char path[PATH_MAX], place[PATH_MAX];
    snprintf(path, sizeof path, "/sys/class/drm/%s/device", basename(node));
    return is_intel(node) && !(realpath(path, place) && !strcmp(basename(place), "0000:00:02.0"));
}

static bool is_amd(const char *node) {
    return card_number(node, "vendor") == VENDOR_AMD;
}

static bool is_amd_built_in(const char *node) {
    long long bytes = card_number(node, "mem_info_vram_total");
    return is_amd(node) && bytes >= 0 && bytes <= BUILT_IN_MEMORY_BYTES;
}

static const char RENDER_NODES[] = "/dev/dri/renderD*";

/* Built-in graphics counts only for a program that was linked to compute on it. */
static bool can_reach_amd(void) {
    if (!can_open("/dev/kfd"))
        return false;
    int built_in = count_matching(RENDER_NODES, is_amd_built_in);
    return !built_in || built_in < count_matching(RENDER_NODES, is_amd) ||
           loaded_program_needs("libamdhip64") || loaded_program_needs("libhsa-runtime");
}

static bool can_reach_intel(void) {
    bool computes = loaded_program_needs("libze_loader") || loaded_program_needs("libsycl");
    return count_matching(RENDER_NODES, computes ? is_intel : is_intel_card) > 0;
}

/* Without a device file, a loaded driver may still make one, or reach a card in another machine.
 * Where it finds none, asking it changes nothing. */
static bool can_reach_nvidia(void) {
    if (count_matching("/dev/nvidia[0-9]*", NULL) || can_open("/dev/nvmap") ||
        (can_open("/dev/dxg") && access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0))
        return true;
    const char *path = loaded_find("cuInit", NULL);
    void *driver = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!driver)
        return false;
    int (*start)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*count_devices)(int *) = (int (*)(int *))dlsym(driver, "cuDeviceGetCount");
    int count = 1;
    bool works = start(0) == 0 && (!count_devices || count_devices(&count) == 0);
    dlclose(driver);
    return works && count > 0;
}

bool devices_possible(void) {
    return can_reach_nvidia() || can_reach_amd() || can_reach_intel();
}
