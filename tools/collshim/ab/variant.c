#include "tools/collshim/ab/variant.h"

#include "base/memory.h"
#include "policies/settings.h"
#include "tools/collshim/support/cli.h"
#include "tools/collshim/support/install.h"
#include "tools/collshim/support/preflight.h"
#include "tools/collshim/support/template.h"

#include <string.h>
#include <unistd.h>

/* Values may hold spaces, so only the next name ends one. */
static void assignments_read(Environment *environment, const char *text) {
    char *copy = string_copy(text);
    for (char *rest = copy; rest;) {
        char *value = rest;
        rest = strstr(rest, " COLLSHIM_");
        if (rest)
            *rest++ = '\0';
        const char *name = strsep(&value, "=");
        if (!value)
            cli_refuse("variant '%s': %s has no '=value'", text, name);
        char nearest[VARIABLE_NAME_BYTES];
        if (strcmp(name, variable_nearest(name, nearest)) != 0)
            cli_refuse("variant '%s': %s is unknown; did you mean %s?", text, name, nearest);
        environment_set(environment, name, value);
    }
    free(copy);
}

/* A strategy wins over a file of the same name: a program called `ring` is not rare. */
static bool names_a_file(const char *text) {
    Environment trial = {0};
    environment_set(&trial, "COLLSHIM_STRATEGY", text);
    Problem problem;
    bool looks_like_path = strpbrk(text, "/.") && !strchr(text, '=');
    bool is_file = !preflight_check(&trial, &problem) && (looks_like_path || !access(text, F_OK));
    environment_free(&trial);
    return is_file;
}

static void environment_fill(Environment *environment, const char *text) {
    if (!*text)
        cli_refuse("a variant is empty");
    if (!strncmp(text, "COLLSHIM_", strlen("COLLSHIM_")))
        assignments_read(environment, text);
    else if (names_a_file(text))
        environment_set_path(environment, "COLLSHIM_RULES", text);
    else
        environment_set(environment, "COLLSHIM_STRATEGY", text);
    Problem problem;
    if (!preflight_check(environment, &problem))
        cli_refuse("variant '%s': %s", text, problem.text);
    install_preload(environment);
}

void variant_create(Variant *variant, const char *text, int runs, const char *report_path) {
    *variant = (Variant){.name = format_printable(text),
                         .has_shim = !text_same_name(text, "off"),
                         .seconds = allocate(runs, sizeof(double)),
                         .figures = allocate(runs, sizeof(double)),
                         .profiles = allocate(runs, sizeof(Profile))};
    if (variant->has_shim)
        environment_fill(&variant->timed, text);
    environment_fill(&variant->profiled, variant->has_shim ? text : "native");
    char *template = template_of_path(report_path);
    environment_set(&variant->profiled, "COLLSHIM_REPORT", template);
    free(template);
}

void variant_free(Variant *variant) {
    for (int index = 0; index < variant->profile_count; index++)
        report_free(&variant->profiles[index].report);
    environment_free(&variant->timed);
    environment_free(&variant->profiled);
    free(variant->name);
    free(variant->seconds);
    free(variant->figures);
    free(variant->profiles);
    free(variant->failure);
    free(variant->output_path);
    free(variant->output_tail);
}
