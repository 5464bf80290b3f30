/* --output: a file that the job writes. Every run starts without it, so what is there afterwards is
 * that run's own. A file that was there before the experiment is set aside, and put back at the
 * end. There is one such file in a process; without it, these functions do nothing. */
#pragma once

/* Refuses anything but a regular file or a name that is free. NULL passes. */
void output_file_claim(const char *path);

/* Removes what the previous run wrote. */
void output_file_clear(void);

/* Appends the file to the log of a run. Returns what went wrong, for the caller to free, or NULL.
 */
char *output_file_append(const char *log_path);

/* Puts the user's file back. This also happens at exit. */
void output_file_release(void);
