/* Finds the function, file and line of call sites, with elfutils. */
#pragma once

#include "profile/report.h"

/* Fills in the first `count` sites, as far as their objects are still those that ran. The strings
 * go into the report's document. */
void symbols_resolve(Report *report, int count);
