/* The main loop of the dense product and of the expert layer: up to TILE_M rows of A, as digits, by one panel
 * of 16 weight rows. It unpacks a block of weights once for all the rows, and adds the blocks in ascending
 * order. A row's sums depend on that row alone.
 *
 * Weights are doubled, which makes them integers. A term's dot product is then an integer below 2^24 and its
 * scale a power of two, so only the additions round, and a fused multiply-add changes no bit. */
#ifndef MXFP4_CPU_PANEL_H
#define MXFP4_CPU_PANEL_H

#include "digits.h"
#include "simd.h"

#include <float.h>

typedef struct panel_task {
    const digit_block *a[TILE_M]; /* each row's block 0 */
    unsigned rows;
    const unsigned char *codes, *scales; /* the whole packed matrix */
    unsigned blocks, first_block, end_block;
} panel_task;

static const int8_t DOUBLED[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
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

ALWAYS_INLINE float add_block(const digit_block *a, const int8_t weights[BLOCK], float weight_scale,
                              float sum) {
    if (A_VALUES == TYPE_BF16 && a->planes == IN_FLOATS) {
        float parts[4] = {0};
        for (int i = 0; i < MAX_PLANES * BLOCK / 4; i += 4)
            for (int j = 0; j < 4; j++)
                parts[j] += a->floats[i + j] * ((float)weights[i + j] * (0.5F * weight_scale));
        return sum + ((parts[0] + parts[1]) + (parts[2] + parts[3]));
    }
    float unit = a->half_unit;
    int32_t dot = plane_dot(a->digits[0], weights);
    if (MAIN_PLANES == 2)
        dot = 256 * dot - plane_dot(a->digits[MAIN_PLANES - 1], weights);
    sum += (float)dot * term_scale(unit, weight_scale);
    for (unsigned plane = MAIN_PLANES; plane < at_most(a->planes, MAX_PLANES); plane++) {
        unit *= LOW_PLANE_STEP;
        sum += (float)plane_dot(a->digits[plane], weights) * term_scale(unit, weight_scale);
    }
    return sum;
}

static void multiply_panel_portable(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    for (unsigned block = task->first_block; block < task->end_block; block++)
        for (unsigned column = first_column; column < first_column + PANEL; column++) {
            const unsigned char *codes = task->codes + packed_code_offset(column, block, task->blocks);
            float scale = e8m0_value(task->scales[packed_scale_offset(column, block, task->blocks)]);
            int8_t weights[BLOCK];
            for (int i = 0; i < BLOCK_BYTES; i++) {
                weights[i] = DOUBLED[codes[i] & 15];
                weights[BLOCK_BYTES + i] = DOUBLED[codes[i] >> 4];
            }
            for (unsigned row = 0; row < task->rows; row++)
                sums[row][column % PANEL] =
                    add_block(task->a[row] + block, weights, scale, sums[row][column % PANEL]);
        }
}

#if HAS_AVX2_PATH
#include "panel_avx2.h"
#endif

/* Columns past N get sums of the layout's padding. */
ALWAYS_INLINE void multiply_panel(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    memset(sums, 0, task->rows * sizeof *sums);
#if HAS_AVX2_PATH
    if (has_avx2()) {
        multiply_panel_avx2(task, first_column, sums);
        return;
    }
#endif
    multiply_panel_portable(task, first_column, sums);
}

#endif
