#include "base/text.h"

#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BLANKS[] = " \t\r\n\f\v";
static const char DIGITS[] = "0123456789";

static void problem_write(Problem *problem, size_t at, const char *format, va_list arguments) {
    vsnprintf(problem->text + at, sizeof problem->text - at, format, arguments);
    /* A quoted word must not break the line or steer the terminal. */
    for (char *letter = problem->text + at; *letter; letter++)
        if ((unsigned char)*letter < ' ')
            *letter = strchr(BLANKS, *letter) ? ' ' : '?';
}

bool problem_set(Problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_write(problem, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool problem_append(Problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_write(problem, strlen(problem->text), format, arguments);
    va_end(arguments);
    return false;
}

bool problem_locate(Problem *problem, const char *format, ...) {
    Problem cause = *problem;
    va_list arguments;
    va_start(arguments, format);
    problem_write(problem, 0, format, arguments);
    va_end(arguments);
    return problem_append(problem, ": %s", cause.text);
}

char *text_read_file(const char *path, Problem *problem) {
    FILE *file = fopen(path, "re");
    if (!file) {
        problem_set(problem, "cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    char *text = NULL;
    size_t bytes = 0;
    for (size_t room = 4096; bytes <= TEXT_MAX_FILE_BYTES && !feof(file) && !ferror(file);
         room *= 2) {
        text = reallocate(text, room + 1, 1);
        bytes += fread(text + bytes, 1, room - bytes, file);
    }
    text = reallocate(text, bytes + 1, 1);
    text[bytes] = '\0';
    bool good = true;
    if (ferror(file))
        good = problem_set(problem, "cannot read '%s': %s", path, strerror(errno));
    else if (bytes > TEXT_MAX_FILE_BYTES)
        good = problem_set(problem, "'%s' is over the limit of %d MiB", path,
                           TEXT_MAX_FILE_BYTES >> 20);
    else if (strlen(text) != bytes)
        good = problem_set(problem, "'%s' is binary or UTF-16; save it as UTF-8 text", path);
    fclose(file);
    if (good)
        return text;
    free_large(text);
    return NULL;
}

static void blank_out(char *text, const char *sequence) {
    size_t length = strlen(sequence);
    for (; *text; text++)
        if (*text == *sequence && strncmp(text, sequence, length) == 0)
            memset(text, ' ', length);
}

Lines lines_open(const char *text) {
    char *copy = string_copy(text);
    blank_out(copy, "\xEF\xBB\xBF");
    blank_out(copy, "\xC2\xA0");
    return (Lines){.copy = copy, .next = copy};
}

char *lines_next(Lines *lines) {
    while (*lines->next) {
        char *line = lines->next;
        char *end = line + strcspn(line, "\r\n");
        lines->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        lines->number++;
        *end = '\0';
        line[strcspn(line, "#")] = '\0';
        line = text_trim(line);
        if (*line)
            return line;
    }
    return NULL;
}

void lines_close(Lines *lines) {
    free_large(lines->copy);
}

char *text_trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

/* Not tolower(): the program may have set a locale in which 'I' is not the capital of 'i'. */
static int folded(char letter) {
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '_' ? '-' : letter;
}

bool text_same_name(const char *a, const char *b) {
    while (*a && folded(*a) == folded(*b))
        a++, b++;
    return !*a && !*b;
}

/* Reads at most 18 digits, which cannot overflow, and moves past them. */
static bool take_digits(const char **text, uint64_t *value) {
    size_t digits = strspn(*text, DIGITS);
    if (digits == 0 || digits > 18)
        return false;
    *value = strtoull(*text, NULL, 10);
    *text += digits;
    return true;
}

bool text_is_word(const char *text, const char *word) {
    char *copy = string_copy(text ? text : "");
    bool is_same = text_same_name(text_trim(copy), word);
    free(copy);
    return is_same;
}

bool text_to_int(const char *text, int low, int high, int *value) {
    return text_to_ints(text, low, high, value, 1) == 1;
}

static bool unit_shift(const char *unit, int *shift) {
    static const char letters[] = "kmgt";
    const char *letter = *unit ? strchr(letters, folded(*unit)) : NULL;
    *shift = letter ? 10 * (int)(letter - letters + 1) : 0;
    unit += letter != NULL;
    return !*unit || text_same_name(unit, "b") || (letter && text_same_name(unit, "ib"));
}

bool text_to_size(const char *text, uint64_t *value) {
    uint64_t whole, fraction = 0, scale = 1;
    if (!take_digits(&text, &whole))
        return false;
    if (*text == '.') {
        const char *start = ++text;
        if (!take_digits(&text, &fraction) || text - start > 6)
            return false;
        for (; start < text; start++)
            scale *= 10;
    }
    int shift;
    if (!unit_shift(text + strspn(text, BLANKS), &shift) || whole > (UINT64_MAX >> 2 >> shift))
        return false;
    *value = (whole << shift) + (fraction << shift) / scale;
    return shift > 0 || scale == 1;
}

char *text_from_size(uint64_t value, char text[SIZE_TEXT_BYTES]) {
    static const char *const units[] = {"", "K", "M", "G"};
    int unit = 0;
    for (; value && value % 1024 == 0 && unit + 1 < LENGTH(units); unit++)
        value /= 1024;
    snprintf(text, SIZE_TEXT_BYTES, "%" PRIu64 "%s", value, units[unit]);
    return text;
}

bool text_to_flag(const char *text, bool *value) {
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    for (int i = 0; i < LENGTH(words); i++) {
        if (text_same_name(text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

int text_to_ints(const char *text, int low, int high, int *values, int capacity) {
    text += strspn(text, BLANKS);
    for (int count = 0; count < capacity;) {
        uint64_t value;
        if (!take_digits(&text, &value) || (int64_t)value < low || (int64_t)value > high)
            return -1;
        values[count++] = (int)value;
        text += strspn(text, BLANKS);
        if (!*text)
            return count;
        text += strchr("xX,", *text) != NULL;
        text += strspn(text, BLANKS);
    }
    return -1;
}

int text_distance(const char *a, const char *b) {
    int length = (int)strlen(b);
    int *row = allocate((size_t)length + 1, sizeof *row);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (folded(*a) != folded(b[j - 1]));
            int inserted = LESSER(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = LESSER(replaced, inserted);
        }
    }
    int distance = row[length];
    free(row);
    return distance;
}
