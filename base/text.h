/* Reading what users type: files, lines, names and numbers, and saying what is wrong with them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TEXT_MAX_FILE_BYTES = 64 << 20 };

/* One message for the user, without the "collshim: " in front. */
typedef struct {
    char text[1024];
} Problem;

/* These return false, so that a parser can `return problem_set(...)`. */
__attribute__((format(printf, 2, 3))) bool problem_set(Problem *problem, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool problem_append(Problem *problem, const char *format,
                                                          ...);
/* Puts "PLACE: " in front of the message. */
__attribute__((format(printf, 2, 3))) bool problem_locate(Problem *problem, const char *format,
                                                          ...);

/* The whole file, which the caller frees; NULL if it is unreadable, too large or not text. */
char *text_read_file(const char *path, Problem *problem);

/* Walks the lines that hold something, without comments or outer blanks. Any line ending serves;
 * byte-order marks and no-break spaces count as blanks. */
typedef struct {
    char *copy, *next;
    int number; /* of the line last returned, from 1 */
} Lines;

Lines lines_open(const char *text);
char *lines_next(Lines *lines);
void lines_close(Lines *lines);

/* Cuts the blanks off both ends, in place. */
char *text_trim(char *text);

/* Equal but for letter case and '_' in place of '-'. */
bool text_same_name(const char *a, const char *b);

/* The same for a text that may be NULL, or have blanks around it. */
bool text_is_word(const char *text, const char *word);

/* Decimal digits alone, from `low` to `high`. */
bool text_to_int(const char *text, int low, int high, int *value);

/* A size such as 512, 64K, 64 KiB or 1.5MB; units are powers of 1024. */
bool text_to_size(const char *text, uint64_t *value);

/* Writes the shortest exact form that text_to_size reads, and returns `text`. */
enum { SIZE_TEXT_BYTES = 24 };
char *text_from_size(uint64_t value, char text[SIZE_TEXT_BYTES]);

/* 1, yes, on or true; 0, no, off or false. */
bool text_to_flag(const char *text, bool *value);

/* Numbers from `low` to `high`, parted by 'x', commas or blanks. Returns how many, or -1 if the
 * text is anything else or holds more than `capacity`. */
int text_to_ints(const char *text, int low, int high, int *values, int capacity);

/* Edits needed to turn one name into the other, for "did you mean". */
int text_distance(const char *a, const char *b);
