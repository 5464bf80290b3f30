/* Reads the JSON that the library writes under COLLSHIM_REPORT, in this or any earlier release. */
#pragma once

#include "base/text.h"
#include "profile/report.h"

#include <jansson.h>

/* The report's `document` is its JSON, which owns the strings. On failure there is nothing to free.
 */
bool report_read(Report *report, const char *path, Problem *problem);
void report_free(Report *report);
