/* The report as JSON. The library loads no JSON library into a program, so it prints its own. */
#pragma once

#include "profile/report.h"
#include "topo/survey.h"

#include <stdio.h>

/* On rank 0, at start: notes the program, the MPI library, the hosts and the settings. */
void json_note_context(const RankFacts *facts);

void json_print_report(const Report *report, bool is_aborted, FILE *out);
