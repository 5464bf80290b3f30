/* Draws who reads whose shared memory under one of shm's algorithms. */
#pragma once

#include "policies/strategy.h"

#include <stdio.h>

/* The task's topology has one node. */
void node_plan_print(FILE *out, const Task *task, ShmAlgorithm algorithm, uint64_t bytes,
                     bool as_dot);
