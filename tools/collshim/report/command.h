/* What `run` shares with `collshim report`. */
#pragma once

#include "profile/report.h"

#include <stdio.h>

/* Looks up the call sites that it shows, and prints the summary. */
void report_show(Report *report, int top, FILE *out);
