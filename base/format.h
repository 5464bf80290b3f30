/* Numbers and users' text, made fit to show. */
#pragma once

#include <stdint.h>

/* Returned by value, so that format_seconds(x).text can be an argument of printf. */
typedef struct {
    char text[48];
} Label;

/* Each gives "-" for NAN. */
Label format_seconds(double seconds); /* 1.23 s, 45.6 ms */
Label format_ratio(double ratio);     /* 1.31x */
Label format_percent(double share);   /* 42% */
Label format_number(double number);   /* 1234.5 */

Label format_count(int64_t count);
Label format_bytes(uint64_t bytes); /* 64K, as rules write it */

/* The caller frees what these return. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format_string(const char *format, ...);
/* Valid UTF-8, with '?' for any other byte and for control characters but tab and newline. */
char *format_printable(const char *text);
/* The words on one printable line, quoted as a shell needs them. */
char *format_command(char *const *words);
