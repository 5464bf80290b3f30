/* The commands of collshim. Each is defined beside its code. */
#pragma once

#include "tools/collshim/support/cli.h"

/* Table entries for the commands that take a topology. */
/* clang-format off */
#define TOPOLOGY_OPTIONS \
    {"torus", "XxYxZ", "the extents of a torus", .variable = "COLLSHIM_TORUS"}, \
    {"wrap", "1,1,0", "which of its axes wrap (all)", .variable = "COLLSHIM_WRAP"}, \
    {"topology", "FILE", "each host's coordinates or switch path", \
     .variable = "COLLSHIM_TOPOLOGY"}, \
    {"node-map", "MAP", "pretend nodes: block:2, cyclic:3 or 0,1,1,0", \
     .variable = "COLLSHIM_NODE_MAP"}
/* clang-format on */

extern const Command RUN_COMMAND, REPORT_COMMAND, AB_COMMAND, TUNE_COMMAND, PLAN_COMMAND,
    LIST_COMMAND;
