/* What the fuzz targets share. Beyond not crashing, a parser must explain a refusal, and whatever
 * it accepts must lead to plans that the checker passes. */
#pragma once

#include "policies/strategy.h"
#include "topo/survey.h"

enum { FUZZ_RANKS = 6 };

/* Each target defines this, and says whether the parser accepted the text. */
bool fuzz_text(char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which is how a fuzzer learns of a fault. */
void fuzz_require(bool condition, const char *what);

/* Requires a message for a refusal. Returns `accepted`. */
bool fuzz_explained(bool accepted, const Problem *problem);

/* Requires right plans for the task, if the strategy has plans for it. */
void fuzz_check_plans(const Strategy *strategy, const Task *task);

/* Surveys a job of FUZZ_RANKS on the hosts n1, n2, n3.site and n10, checks plans on the result, and
 * says whether the hints were accepted. `slurm` has an address for each rank, or is NULL. */
bool fuzz_survey(const Hints *hints, char *const *slurm);
