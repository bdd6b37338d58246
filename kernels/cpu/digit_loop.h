/* The main loop in digits. A term's dot product is an integer below 2^24 and its scale a power of two, so
 * only the additions round, and a fused multiply-add changes no bit. */
#ifndef MXFP4_CPU_DIGIT_LOOP_H
#define MXFP4_CPU_DIGIT_LOOP_H

#include "digits.h"
#include "weights.h"

#include <float.h>

static const float LOW_PLANE_STEP = 1.0F / (1 << LOW_PLANE_BITS);

ALWAYS_INLINE int32_t plane_dot(const int8_t digits[BLOCK], const int8_t weights[BLOCK]) {
    int32_t dot = 0;
    for (int i = 0; i < BLOCK; i++)
        dot += digits[i] * weights[i];
    return dot;
}

/* Capped, so that a dot product of zero under two huge scales stays zero. */
ALWAYS_INLINE float term_scale(float unit, float weight_scale) {
    return unit * weight_scale > FLT_MAX ? FLT_MAX : unit * weight_scale;
}

ALWAYS_INLINE float add_block(const a_block *a, const int8_t weights[BLOCK], float weight_scale, float sum) {
    if (is_in_floats(a)) {
        float parts[4] = {0};
        for (int i = 0; i < BLOCK; i += 4)
            for (int j = 0; j < 4; j++)
                parts[j] += float_at(a, i + j) * ((float)weights[i + j] * (0.5F * weight_scale));
        return sum + ((parts[0] + parts[1]) + (parts[2] + parts[3]));
    }
    float unit = a->half_unit;
    int32_t dot = plane_dot(a->digits[0], weights);
    if (MAIN_PLANES == 2)
        dot = 256 * dot - plane_dot(a->digits[MAIN_PLANES - 1], weights);
    sum += (float)dot * term_scale(unit, weight_scale);
    for (unsigned plane = MAIN_PLANES; plane < MAX_PLANES && plane < a->planes; plane++) {
        unit *= LOW_PLANE_STEP;
        sum += (float)plane_dot(a->digits[plane], weights) * term_scale(unit, weight_scale);
    }
    return sum;
}

static void add_panel_portable(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    for (unsigned block = task->first_block; block < task->end_block; block++)
        for (unsigned column = 0; column < PANEL; column++) {
            int8_t weights[BLOCK];
            float scale = unpack_column(task, first_column + column, block, weights);
            for (unsigned row = 0; row < task->rows; row++)
                sums[row][column] = add_block(task->a[row] + block, weights, scale, sums[row][column]);
        }
}

#if HAS_AVX2_PATH
#include "digit_loop_avx2.h"
#endif

#endif
