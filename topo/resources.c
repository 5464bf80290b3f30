#include "topo/resources.h"

#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The numbers in a control group's file, or 0 if it has none. */
static int read_numbers(const char *hierarchy, const char *group, const char *name, int *values,
                        int most) {
    char path[PATH_MAX + 64];
    Problem ignored;
    snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", hierarchy, group, name);
    char *text = text_read_file(path, &ignored);
    int count = text ? text_to_ints(text, 1, INT32_MAX, values, most) : 0;
    free(text);
    return GREATER(count, 0);
}

/* The least quota of a group and those above it. Version 2 has "QUOTA PERIOD" in one file. */
static int quota_above(char *group, bool is_version_2) {
    int least = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        int values[2];
        *end = '\0';
        bool limited = is_version_2
                           ? read_numbers("", group, "cpu.max", values, 2) == 2
                           : read_numbers("/cpu", group, "cpu.cfs_quota_us", values, 1) &&
                                 read_numbers("/cpu", group, "cpu.cfs_period_us", values + 1, 1);
        int processors = limited ? GREATER(values[0] / values[1], 1) : 0;
        least = limited && (!least || processors < least) ? processors : least;
    }
    return least;
}

int probe_quota(void) {
    Problem ignored;
    char *text = text_read_file("/proc/self/cgroup", &ignored), *rest = text;
    int quota = 0;
    for (char *line; !quota && (line = strsep(&rest, "\n"));) {
        char *group = strstr(line, ":/");
        if (group &&
            (strncmp(line, "0::", 3) == 0 || strstr(line, ":cpu:") || strstr(line, ":cpu,")))
            quota = quota_above(group + 1, *line == '0');
    }
    free(text);
    return quota;
}

int probe_processors(const cpu_set_t *masks, int count) {
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int i = 0; i < count; i++)
        CPU_OR(&all, &all, &masks[i]);
    return CPU_COUNT(&all);
}

uint64_t probe_cache_bytes(void) {
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index3/size", sched_getcpu());
    Problem ignored;
    char *text = text_read_file(path, &ignored);
    uint64_t kilobytes = text ? strtoull(text, NULL, 10) : 0;
    free(text);
    return kilobytes << 10;
}
