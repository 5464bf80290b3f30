#include "tests/unit/support.h"

static struct CMUnitTest tests[64];
static int test_count;

void test_enlist(struct CMUnitTest test) {
    if (test_count == LENGTH(tests))
        abort();
    tests[test_count++] = test;
}

int main(void) {
    // The macro would take the capacity of the array for its length.
    return _cmocka_run_group_tests("tests", tests, test_count, NULL, NULL);
}
