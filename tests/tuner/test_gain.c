/* The closing benchmark's gain, on made-up samples. */
#include "core/testing.h"
#include "operand.h"
#include "probe/gain.h"

#include <math.h>

enum { TRIALS = 2000 };

static double uniform(uint64_t *seed) {
    return (double)(next_random(seed) >> 11) * 0x1p-53;
}

/* With 4% of jitter, and in a share of the samples the loss of a time slice. */
static gain simulate(uint64_t *seed, double tuned_us, double untuned_us, double share_preempted) {
    double samples[2][GAIN_SAMPLES];
    for (int i = 0; i < 2 * GAIN_SAMPLES; i++)
        samples[i % 2][i / 2] = (i % 2 ? untuned_us : tuned_us) * (1 + 0.04 * uniform(seed)) +
                                (uniform(seed) < share_preempted ? 4000 : 0);
    return measure_gain(samples[0], samples[1]);
}

static void a_quiet_machine_shows_the_gain_and_no_other(void **state) {
    (void)state;
    uint64_t seed = 1;
    int false_gains = 0;
    for (int i = 0; i < TRIALS; i++) {
        assert_true(fabs(simulate(&seed, 80, 120, 0).ratio - 1.5) < 0.06);
        false_gains += simulate(&seed, 80, 80, 0).ratio != 1;
    }
    assert_in_range(false_gains, 0, TRIALS / 20);
}

static void a_busy_machine_makes_up_no_gain(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS; i++) {
        double ratio = simulate(&seed, 80, 80, 0.1 + 0.4 * uniform(&seed)).ratio;
        assert_true(ratio == 0 || fabs(ratio - 1) < 0.04);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quiet_machine_shows_the_gain_and_no_other),
        cmocka_unit_test(a_busy_machine_makes_up_no_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
