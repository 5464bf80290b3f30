/* What a report means: where the time went, what faster collectives could save, and what to try. */
#pragma once

#include "profile/report.h"

/* Sentences, which may hold the report's own text. A list ends with NULL. */
typedef struct {
    char *overview, *shares, *bound;
    char *steps[6];
} Advice;

Advice advice_create(const Report *report);
void advice_free(Advice *advice);
