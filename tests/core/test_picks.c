/* A remembered general kernel must be the one that the cost model would pick. */
#include "testing.h"

#include "integers.h"
#include "picks.h"
#include "recording_runtime.h"

#include <pthread.h>
#include <stdlib.h>

/* With their neighbours, there are more shapes than slots. */
enum { GENERALS = 600, SHAPES = 6000, THREADS = 4 };

static const uint32_t operations[] = {OP_W4A4, OP_W4A16};

static mxfp4_kernel kernels[GENERALS];
static mxfp4_general generals[GENERALS];
static const mxfp4_table table = {kernels, GENERALS, generals, GENERALS, NULL, 0, 0};

/* From 1 to 2^bits, spread evenly over the magnitudes, and often at an end. */
static uint32_t draw(uint64_t *seed, unsigned bits) {
    uint64_t random = scramble(++*seed);
    uint32_t most = 1U << random % (bits + 1);
    return random >> 8 & 3 ? 1 + (random >> 16) % most : most;
}

/* Narrow bounds and odd tiles make the pick turn on every field of a shape. */
static int set_up(void **state) {
    uint64_t seed = 0;
    for (uint32_t i = 0; i < GENERALS; i++) {
        kernels[i] = tiled_kernel("kernel", 1 << 16, 1 << 22, 0);
        kernels[i].cost.k_step = 32 * draw(&seed, 17);
        kernels[i].cost.k_latency_ns = 1;
        uint32_t min_m = draw(&seed, 17), min_n = draw(&seed, 22);
        generals[i] = (mxfp4_general){.operation = operations[i % COUNT(operations)],
                                      .kernel = i,
                                      .min_m = min_m,
                                      .max_m = 16 * min_m,
                                      .min_n = min_n,
                                      .max_n = 64 * min_n,
                                      .batch_invariant = i % 3 == 0};
    }
    *state = mxfp4_picks_create(&table, RECORDING_COMPUTE_UNITS);
    return !*state;
}

static int tear_down(void **state) {
    free(*state);
    return 0;
}

typedef struct trial {
    mxfp4_picks *picks;
    size_t wrong, served;
} trial;

static void try_twice(trial *self, mxfp4_shape shape) {
    const mxfp4_general *right = mxfp4_pick_general(&table, RECORDING_COMPUTE_UNITS, &shape);
    for (int call = 0; call < 2; call++)
        self->wrong += mxfp4_picks_find(self->picks, &shape) != right;
    self->served += right != NULL;
}

/* Each shape is followed by those that a key short of one bit would take for it. */
static void *try_shapes(void *argument) {
    uint64_t seed = UINT32_MAX;
    for (unsigned i = 0; i < SHAPES; i++) {
        mxfp4_shape shape = {.operation = operations[i % COUNT(operations)], .batch_invariant = i % 3 == 0};
        shape.m = draw(&seed, 17);
        shape.n = draw(&seed, 22);
        shape.k = 32 * draw(&seed, 17);
        mxfp4_shape near[] = {shape, shape, shape, shape, shape};
        near[0].operation = operations[(i + 1) % COUNT(operations)];
        near[1].batch_invariant = !shape.batch_invariant;
        near[2].m = ((shape.m - 1) ^ 1U << i % 17) + 1;
        near[3].n = ((shape.n - 1) ^ 1U << i % 22) + 1;
        near[4].k = ((shape.k - 32) ^ 32U << i % 17) + 32;
        try_twice(argument, shape);
        for (size_t j = 0; j < COUNT(near); j++)
            try_twice(argument, near[j]);
    }
    return NULL;
}

static void no_shape_gets_the_pick_of_another(void **state) {
    trial alone = {.picks = *state};
    try_shapes(&alone);
    assert_int_equal(alone.wrong, 0);
    assert_in_range(alone.served, 3 * SHAPES, 6 * SHAPES - 1);
}

static void threads_may_share_the_picks(void **state) {
    pthread_t threads[THREADS];
    trial trials[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        trials[i] = (trial){.picks = *state};
        assert_int_equal(pthread_create(&threads[i], NULL, try_shapes, &trials[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(trials[i].wrong, 0);
}

/* Only a new estimate would see that the kernel has become the slowest. */
static void a_repeated_shape_is_not_estimated_again(void **state) {
    const mxfp4_shape shape = {.operation = OP_W4A4, .m = 16, .n = 4096, .k = 4096};
    const mxfp4_general *first = mxfp4_picks_find(*state, &shape);
    kernels[first->kernel].cost.fixed_ns = 1e30F;
    assert_ptr_not_equal(mxfp4_pick_general(&table, RECORDING_COMPUTE_UNITS, &shape), first);
    assert_ptr_equal(mxfp4_picks_find(*state, &shape), first);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(no_shape_gets_the_pick_of_another),
                                       TEST(threads_may_share_the_picks),
                                       TEST(a_repeated_shape_is_not_estimated_again)};
    return cmocka_run_group_tests_name("picks", tests, NULL, NULL);
}
