/* The verdicts, on synthetic timings whose truth is known. */
#include "base/statistics.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { TRIALS = 10000, MOST_PAIRS = 64 };

static unsigned short random_state[3];

/* Each gives the factor by which one run is disturbed. */
typedef double Noise(void);

static double noise_normal(void) {
    double radius = sqrt(-2 * log(1 - erand48(random_state)));
    return 1 + 0.05 * radius * cos(2 * M_PI * erand48(random_state));
}

static double noise_skewed(void) {
    return 1 - 0.2 * log(1 - erand48(random_state));
}

static double noise_with_stalls(void) {
    return noise_normal() * (erand48(random_state) < 0.03 ? 3 : 1);
}

static double noise_of_two_speeds(void) {
    return noise_normal() * (erand48(random_state) < 0.5 ? 1.4 : 1);
}

typedef struct {
    double any_different, first_faster, first_covered;
} Rates;

/* Simulates whole experiments. All rivals share the baseline's runs, as they do in real ones, and
 * the machine slows to half speed as the rounds go by. */
static Rates rates_simulate(Noise *noise, double speedup, int pairs, int rivals) {
    random_state[0] = 1, random_state[1] = pairs, random_state[2] = rivals;
    Rates rates = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        double baseline[MOST_PAIRS], ratios[MOST_PAIRS];
        for (int round = 0; round < pairs; round++)
            baseline[round] = (1 + (double)round / pairs) * noise();
        bool different = false;
        for (int rival = 0; rival < rivals; rival++) {
            for (int round = 0; round < pairs; round++)
                ratios[round] = baseline[round] / ((1 + (double)round / pairs) * noise() / speedup);
            Comparison result = statistics_compare(ratios, pairs, rivals);
            different |= result.verdict != VERDICT_NO_DIFFERENCE;
            if (rival == 0) {
                rates.first_faster += (double)(result.verdict == VERDICT_FASTER) / TRIALS;
                rates.first_covered +=
                    (double)(result.low <= speedup && speedup <= result.high) / TRIALS;
            }
        }
        rates.any_different += (double)different / TRIALS;
    }
    return rates;
}

static void identical_variants_are_seldom_called_different(void **state) {
    (void)state;
    Noise *const noises[] = {noise_normal, noise_skewed, noise_with_stalls, noise_of_two_speeds};
    const int shapes[][2] = {{2, 1}, {3, 1}, {5, 1}, {7, 1}, {14, 1}, {40, 1}, {7, 3}, {20, 4}};
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; shape++) {
        double worst = 0;
        for (size_t noise = 0; noise < sizeof noises / sizeof *noises; noise++)
            worst = fmax(
                worst,
                rates_simulate(noises[noise], 1, shapes[shape][0], shapes[shape][1]).any_different);
        print_message("%d runs, %d variants: false alarms at most %.1f%%\n", shapes[shape][0],
                      shapes[shape][1] + 1, 100 * worst);
        assert_true(worst <= 0.05);
    }
}

static void a_tenth_is_found_with_the_default_runs(void **state) {
    (void)state;
    for (int rivals = 1; rivals <= 8; rivals *= 2) {
        int pairs = statistics_default_pairs(rivals);
        Rates rates = rates_simulate(noise_normal, 1.1, pairs, rivals);
        print_message("%d runs, %d variants: 1.10x found in %.1f%%\n", pairs, rivals + 1,
                      100 * rates.first_faster);
        assert_true(rates.first_faster >= 0.9);
        assert_true(rates.first_covered >= 0.95);
    }
}

static void stalled_runs_do_not_hide_a_gain(void **state) {
    (void)state;
    Rates rates = rates_simulate(noise_with_stalls, 1.2, statistics_default_pairs(1), 1);
    assert_true(rates.first_faster >= 0.95);
}

static void student_matches_its_closed_forms_and_tables(void **state) {
    (void)state;
    assert_float_equal(statistics_student(0.05, 1), tan(0.95 * M_PI_2), 1e-4);
    assert_float_equal(statistics_student(0.05, 2), 0.95 * sqrt(2 / (1 - 0.95 * 0.95)), 1e-4);
    assert_float_equal(statistics_student(0.05, 9), 2.262, 1e-3);
    assert_float_equal(statistics_student(0.01, 30), 2.750, 1e-3);
    assert_float_equal(statistics_student(0.05, 5000), 1.960, 1e-3);
}

static void swapping_the_variants_inverts_the_result(void **state) {
    (void)state;
    double ratios[] = {1.9, 2.1, 2.0, 2.2, 1.8, 2.05, 9.0}, inverses[7];
    for (int index = 0; index < 7; index++)
        inverses[index] = 1 / ratios[index];
    Comparison forward = statistics_compare(ratios, 7, 1);
    Comparison backward = statistics_compare(inverses, 7, 1);
    assert_float_equal(forward.speedup, pow(1.9 * 2.0 * 2.05 * 2.1 * 2.2, 0.2), 1e-6);
    assert_float_equal(forward.low * backward.high, 1, 1e-6);
    assert_int_equal(forward.verdict, VERDICT_FASTER);
    assert_int_equal(backward.verdict, VERDICT_SLOWER);
}

static void one_pair_or_equal_times_prove_nothing(void **state) {
    (void)state;
    assert_int_equal(statistics_compare(NULL, 0, 1).verdict, VERDICT_NO_DIFFERENCE);
    assert_int_equal(statistics_compare((double[]){5}, 1, 1).verdict, VERDICT_NO_DIFFERENCE);
    assert_int_equal(statistics_compare((double[]){1, 1, 1}, 3, 1).verdict, VERDICT_NO_DIFFERENCE);
}

static void every_order_is_equally_likely(void **state) {
    (void)state;
    int counts[27] = {0}, order[3];
    unsigned short seed[3] = {1, 2, 3};
    for (int trial = 0; trial < 60000; trial++) {
        statistics_shuffle(order, 3, seed);
        assert_int_equal((1 << order[0]) | (1 << order[1]) | (1 << order[2]), 7);
        counts[9 * order[0] + 3 * order[1] + order[2]]++;
    }
    for (int index = 0; index < 27; index++)
        assert_true(counts[index] == 0 || abs(counts[index] - 10000) < 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_variants_are_seldom_called_different),
        cmocka_unit_test(a_tenth_is_found_with_the_default_runs),
        cmocka_unit_test(stalled_runs_do_not_hide_a_gain),
        cmocka_unit_test(student_matches_its_closed_forms_and_tables),
        cmocka_unit_test(swapping_the_variants_inverts_the_result),
        cmocka_unit_test(one_pair_or_equal_times_prove_nothing),
        cmocka_unit_test(every_order_is_equally_likely)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
