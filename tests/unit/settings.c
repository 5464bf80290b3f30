// Reading the environment, and the words and files in it.
#include "tests/unit/support.h"

#include "policies/settings.h"

#include <unistd.h>

static Problem problem;
static Settings settings;
static char warned[1024];

#define READ(...) read_environment((char *[]){__VA_ARGS__, NULL})

static bool read_environment(char *const *environment) {
    settings_free(&settings);
    warned[0] = '\0';
    FILE *warnings = fmemopen(warned, sizeof warned, "w");
    bool good = settings_read(&settings, environment, warnings, &problem);
    fclose(warnings);
    return good;
}

TEST(nothing_set_means_silence) {
    assert_true(READ("PATH=/bin", "COLLSHIM_VERBOSE=", "COLLSHIM_BCAST= "));
    const Options *options = &settings.options;
    assert_false(options->report || options->verbose || options->verify || options->reproducible);
    assert_int_equal(options->single_copy, SINGLE_COPY_IF_FASTER);
    assert_int_equal(settings.rules.count, 0);
    assert_string_equal(warned, "");
}

TEST(options_take_the_usual_words) {
    assert_true(READ("COLLSHIM_VERIFY=Yes", "COLLSHIM_SINGLE_COPY=off", "COLLSHIM_VERBOSE=1\r",
                     "COLLSHIM_SHM_LIMIT=1.5M", "COLLSHIM_REPORT=out.json"));
    const Options *options = &settings.options;
    assert_true(options->verify && options->verbose && options->report);
    assert_int_equal(options->single_copy, SINGLE_COPY_NEVER);
    assert_int_equal(options->shm_limit, 1536 * 1024);
    assert_contains(options->report_path, "out.json");
}

TEST(a_collectives_variable_comes_before_the_strategy_and_then_the_file) {
    char assignment[64], *path = file_create("bcast flat", 10);
    snprintf(assignment, sizeof assignment, "COLLSHIM_RULES=%s", path);
    assert_true(READ(assignment, "COLLSHIM_STRATEGY=tree", "COLLSHIM_REDUCE_SCATTER_BLOCK=ring"));
    unlink(path);
    const char *names[] = {"ring", "tree", "flat"};
    assert_int_equal(settings.rules.count, LENGTH(names));
    for (int index = 0; index < LENGTH(names); index++)
        assert_string_equal(STRATEGIES[settings.rules.list[index].strategy].name, names[index]);
    assert_int_equal(settings.rules.list->collectives, ONLY(REDUCE_SCATTER_BLOCK));
}

TEST(a_bad_value_is_quoted_with_its_variable) {
    char *assignments[] = {"COLLSHIM_VERIFY=maybe",   "COLLSHIM_REPORT=out.txt",
                           "COLLSHIM_SHM_LIMIT=lots", "COLLSHIM_GATHERV=ring",
                           "COLLSHIM_STRATEGY=fast",  "COLLSHIM_RULES=/nonexistent/rules"};
    for (int index = 0; index < LENGTH(assignments); index++) {
        size_t length = strcspn(assignments[index], "=");
        assert_false(READ(assignments[index]));
        assert_memory_equal(problem.text, assignments[index], length);
        assert_contains(problem.text, assignments[index] + length + 1);
    }
    int seconds = 0;
    assert_true(settings_timeout((char *[]){"COLLSHIM_TIMEOUT=7", NULL}, &seconds, &problem));
    assert_int_equal(seconds, 7);
    assert_false(settings_timeout((char *[]){"COLLSHIM_TIMEOUT=soon", NULL}, &seconds, &problem));
}

TEST(an_unknown_name_gets_the_nearest_known_one) {
    assert_true(READ("COLLSHIM_ALREDUCE=ring", "collshim_verbose=1"));
    assert_contains(warned, "COLLSHIM_ALLREDUCE");
    assert_contains(warned, "COLLSHIM_VERBOSE");
    assert_int_equal(settings.rules.count, 0);
    assert_int_equal(text_distance("kitten", "sitting"), 3);
}

TEST(sizes_are_in_powers_of_1024) {
    const char *same[] = {"3145728", "3072k", "3M", "3 MiB", "3.0mb"};
    const char *bad[] = {"", "K", "-1", "1.5", "3 M B", "1e6", "18446744073709551616"};
    uint64_t value;
    for (int index = 0; index < LENGTH(same); index++)
        assert_true(text_to_size(same[index], &value) && value == 3 << 20);
    for (int index = 0; index < LENGTH(bad); index++)
        assert_false(text_to_size(bad[index], &value));
    char text[SIZE_TEXT_BYTES];
    assert_string_equal(text_from_size(3 << 20, text), "3M");
    assert_string_equal(text_from_size(1025, text), "1025");
}

TEST(only_text_files_of_bounded_size_are_read) {
    char *path = file_create("\xFF\xFE*\0 \0", 6);
    assert_null(text_read_file(path, &problem));
    assert_contains(problem.text, "UTF-16");
    assert_int_equal(truncate(path, TEXT_MAX_FILE_BYTES + 1), 0);
    assert_null(text_read_file(path, &problem));
    assert_contains(problem.text, "limit");
    unlink(path);
    assert_null(text_read_file(".", &problem));
}
