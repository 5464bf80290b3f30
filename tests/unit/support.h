// What the unit tests share: CMocka with the headers it needs first, and topologies from text.
#pragma once

#include "base/memory.h"
#include "policies/checker.h"
#include "policies/registry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Defines a test that main() will run.
#define TEST(name)                                                 \
    static void name(void **state);                                \
    __attribute__((constructor)) static void enlist_##name(void) { \
        test_enlist((struct CMUnitTest)cmocka_unit_test(name));    \
    }                                                              \
    static void name(__attribute__((unused)) void **state)

void test_enlist(struct CMUnitTest test);

#define assert_contains(text, part)                      \
    do {                                                 \
        if (!strstr(text, part))                         \
            fail_msg("'%s' is not in '%s'", part, text); \
    } while (0)

// Extents such as "4x3", and wrap flags such as "1,0" or NULL for all.
Torus torus_of(const char *extents, const char *wrap);

// A digit for each rank's node: "0110".
Topology topology_of_map(const char *map);

// One rank on each of the cells listed, or on every cell if `cells` is NULL.
Topology topology_on(Torus torus, const int *cells, int count);

// All ranks' plans, which have passed the checker. Free them with plans_free.
Plan *plans_checked(const Strategy *strategy, const Task *task, Verdict *verdict);

// Whom a rank receives from in one lane of a broadcast, or -1.
int plan_parent(const Plan *plan, int lane);

// The next number below the limit from a seeded sequence.
int draw(uint32_t *seed, int limit);

// A temporary file for the caller to unlink. The next call overwrites the name.
char *file_create(const char *content, size_t bytes);

/* As plans_create, for a strategy that can stage: the plans as the shim runs them, between steps
 * that stand for what shared memory does inside each node. */
Plan *plans_create_staged(const Strategy *strategy, const Task *task);
