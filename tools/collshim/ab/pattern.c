#include "tools/collshim/ab/pattern.h"

#include "base/memory.h"
#include "tools/collshim/support/cli.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* POSIX would take \d for the letter d, and the user would learn it only after a whole run. */
static char *digits_spell_out(const char *text) {
    char *spelt = allocate(3 * strlen(text) + 1, 1), *end = spelt;
    for (int brackets = 0; *text; text++) {
        if (text[0] == '\\' && text[1] == 'd') {
            end = stpcpy(end, brackets ? "0-9" : "[0-9]");
            text++;
            continue;
        }
        if (text[0] == '\\' && text[1])
            *end++ = *text++;
        else
            brackets += (*text == '[') - (*text == ']' && brackets);
        *end++ = *text;
    }
    return spelt;
}

regex_t *pattern_create(const char *option, const char *text) {
    if (!text)
        return NULL;
    regex_t *pattern = allocate(1, sizeof *pattern);
    char *spelt = digits_spell_out(text), cause[128];
    int error = regcomp(pattern, spelt, REG_EXTENDED);
    free(spelt);
    if (error) {
        regerror(error, pattern, cause, sizeof cause);
        cli_refuse("%s: '%s' is not an extended regular expression: %s", option, text, cause);
    }
    return pattern;
}

void pattern_free(regex_t *pattern) {
    if (pattern)
        regfree(pattern);
    free(pattern);
}

typedef struct {
    FILE *in;
    char *line;
    size_t capacity;
    regmatch_t groups[2];
} Search;

/* Moves to the next matching line. At the end of the file, releases the search. */
static bool search_next(Search *search, const regex_t *pattern) {
    while (search->in && getline(&search->line, &search->capacity, search->in) > 0) {
        search->line[strcspn(search->line, "\n")] = '\0';
        if (regexec(pattern, search->line, 2, search->groups, 0) == 0)
            return true;
    }
    if (search->in)
        fclose(search->in);
    free(search->line);
    return false;
}

size_t number_read(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    if (toupper((unsigned char)*end) != 'D' || (end[1] != '+' && end[1] != '-'))
        return end - text;
    char *copy = string_copy(text);
    copy[end - text] = 'E';
    *number = strtod(copy, &end);
    size_t length = end - copy;
    free(copy);
    return length;
}

static double first_number(const char *text) {
    while (*text && !isdigit((unsigned char)text[strspn(text, "-.")]))
        text++;
    double number;
    return number_read(text, &number) ? number : NAN;
}

double pattern_find_number(const regex_t *pattern, const char *path) {
    double number = NAN;
    for (Search search = {.in = fopen(path, "r")}; search_next(&search, pattern);) {
        bool has_group = search.groups[1].rm_so >= 0;
        if (has_group)
            search.line[search.groups[1].rm_eo] = '\0';
        number = first_number(search.line + search.groups[has_group].rm_so);
    }
    return number;
}

Matches pattern_find_lines(const regex_t *pattern, const char *path) {
    Matches matches = {0};
    for (Search search = {.in = fopen(path, "r")}; search_next(&search, pattern);) {
        matches.list = array_grow(matches.list, matches.count, sizeof *matches.list);
        matches.list[matches.count++] = string_copy(search.line);
    }
    return matches;
}

void matches_free(Matches *matches) {
    for (size_t index = 0; index < matches->count; index++)
        free(matches->list[index]);
    free(matches->list);
}
