#include "base/format.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Label label_of(double value, int decimals, const char *unit) {
    Label label = {"-"};
    if (isfinite(value))
        snprintf(label.text, sizeof label.text, "%.*f%s", decimals, value, unit);
    return label;
}

Label format_seconds(double seconds) {
    static const char *const units[] = {" s", " ms", " us", " ns"};
    int unit = 0;
    for (; unit < 3 && seconds != 0 && fabs(seconds) < 0.9995; unit++)
        seconds *= 1000;
    return label_of(seconds, (fabs(seconds) < 9.995) + (fabs(seconds) < 99.95), units[unit]);
}

Label format_ratio(double ratio) {
    return label_of(ratio, ratio < 0.1 ? 3 : 2, "x");
}

Label format_percent(double share) {
    return label_of(100 * share, 0, "%");
}

Label format_number(double number) {
    Label label = {"-"};
    if (isfinite(number))
        snprintf(label.text, sizeof label.text, "%.5g", number);
    return label;
}

Label format_count(int64_t count) {
    return label_of((double)count, 0, "");
}

Label format_bytes(uint64_t bytes) {
    Label label;
    text_from_size(bytes, label.text);
    return label;
}

char *format_string(const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = allocate(bytes, 1);
    va_start(values, format);
    vsnprintf(text, bytes, format, values);
    va_end(values);
    return text;
}

/* The length of the UTF-8 character at `text`, or 0 if it is not to be shown. */
static size_t character_length(const char *text) {
    /* Below 0xa0 lies a second set of terminal controls. */
    static const uint32_t least[] = {[2] = 0xa0, 0x800, 0x10000};
    unsigned char first = *text;
    if (first < 0x80)
        return (first >= ' ' && first != 0x7f) || first == '\n' || first == '\t';
    if (first < 0xc0 || first >= 0xf8)
        return 0;
    size_t length = 2 + (first >= 0xe0) + (first >= 0xf0);
    uint32_t code = first & 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

char *format_printable(const char *text) {
    char *copy = string_copy(text);
    for (char *at = copy; *at;) {
        size_t length = character_length(at);
        if (!length)
            *at++ = '?';
        at += length;
    }
    return copy;
}

static void word_quote(FILE *out, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@^_", *at);
    fputs(plain ? "" : "'", out);
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", out);
        else if (*at == '\n')
            fputs("'$'\\n''", out);
        else
            fputc(*at, out);
    }
    fputs(plain ? "" : "'", out);
}

char *format_command(char *const *words) {
    char *line;
    size_t length;
    FILE *out = open_memstream(&line, &length);
    for (char *const *word = words; *word; word++) {
        fputs(word == words ? "" : " ", out);
        word_quote(out, *word);
    }
    fclose(out);
    char *printable = format_printable(line);
    free(line);
    return printable;
}
