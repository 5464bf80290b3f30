/* The paths of COLLSHIM_REPORT and COLLSHIM_LEARN are templates, in which the library fills in %j,
 * %h and %%. Any other percent sign stands for itself. */
#pragma once

#include "tools/collshim/support/job.h"

/* The template that names exactly this path. The caller frees it. */
char *template_of_path(const char *path);

/* Refuses a template whose file could not be written, as far as that is known before the job runs.
 */
void template_check(const char *variable, const char *template);

/* As environment_set_path, for a template. */
void environment_set_template(Environment *environment, const char *name, const char *template);
