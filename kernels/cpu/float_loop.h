/* The main loop in floats, for a bf16 A. A block's 32 products are added in order, and then to the sum. The
 * products are exact, so a fused multiply-add changes no bit. */
#ifndef MXFP4_CPU_FLOAT_LOOP_H
#define MXFP4_CPU_FLOAT_LOOP_H

#include "weights.h"

_Static_assert(OPERATION == OP_W4A16, "nothing here rounds A");

struct a_block {
    float values[BLOCK]; /* in the weights' order */
};

ALWAYS_INLINE void a_block_from_bf16(const void *restrict values, unsigned rounding,
                                     a_block *restrict block) {
    (void)rounding;
    for (int i = 0; i < BLOCK / 2; i++) {
        block->values[i] = float_from_bits(load_half_of_pair(values, i, false) << 16);
        block->values[BLOCK / 2 + i] = float_from_bits(load_half_of_pair(values, i, true) << 16);
    }
}

static void add_panel_portable(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    for (unsigned block = task->first_block; block < task->end_block; block++) {
        float weights[BLOCK][PANEL];
        for (int column = 0; column < PANEL; column++) {
            int8_t doubled[BLOCK];
            float half_scale = 0.5F * unpack_column(task, first_column + column, block, doubled);
            for (int i = 0; i < BLOCK; i++)
                weights[i][column] = (float)doubled[i] * half_scale;
        }
        for (unsigned row = 0; row < task->rows; row++)
            for (int column = 0; column < PANEL; column++) {
                float dot = 0;
                for (int i = 0; i < BLOCK; i++)
                    dot += task->a[row][block].values[i] * weights[i][column];
                sums[row][column] += dot;
            }
    }
}

#if HAS_AVX2_PATH
/* A chunk of weights takes half of the first-level cache. A sixth row of sums fits the registers, but is
 * slower. */
enum { CHUNK_BLOCKS = 8, GROUP_ROWS = 5 };

typedef struct weight_chunk {
    __m256 values[CHUNK_BLOCKS][BLOCK][HALVES];
    unsigned first_block, count;
} weight_chunk;

AVX2 ALWAYS_INLINE void dequantize_chunk(panel_reader reader, weight_chunk *chunk) {
    for (unsigned block = 0; block < chunk->count; block++)
        for (int half = 0; half < HALVES; half++) {
            __m256i words[QUADS / 2];
            load_codes(reader, chunk->first_block + block, half, words);
            __m256 scales = load_scales(reader, chunk->first_block + block, half);
#pragma GCC unroll 32
            for (int i = 0; i < BLOCK; i++)
                chunk->values[block][i][half] = dequantize(unpack_quad(words, i / 4, 0), i % 4, scales);
        }
}

AVX2 ALWAYS_INLINE void add_group(const a_block *const a[], int rows, const weight_chunk *chunk,
                                  float sums[][PANEL]) {
    for (size_t block = 0; block < chunk->count; block++) {
        __m256 dots[GROUP_ROWS][HALVES] = {0};
#pragma GCC unroll 32
        for (int i = 0; i < BLOCK; i++) {
            __m256 left = chunk->values[block][i][0], right = chunk->values[block][i][1];
#pragma GCC unroll 5
            for (int row = 0; row < rows; row++) {
                __m256 value = _mm256_set1_ps(a[row][chunk->first_block + block].values[i]);
                dots[row][0] = _mm256_fmadd_ps(value, left, dots[row][0]);
                dots[row][1] = _mm256_fmadd_ps(value, right, dots[row][1]);
            }
        }
#pragma GCC unroll 10
        for (int i = 0; i < rows * HALVES; i++) {
            float *sum = &sums[i / HALVES][i % HALVES * LANES];
            _mm256_storeu_ps(sum, _mm256_add_ps(_mm256_loadu_ps(sum), dots[i / HALVES][i % HALVES]));
        }
    }
}

AVX2 static void add_panel_avx2(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    panel_reader reader = reader_of(task, first_column);
    weight_chunk chunk;
    for (chunk.first_block = task->first_block; chunk.first_block < task->end_block;
         chunk.first_block += CHUNK_BLOCKS) {
        chunk.count = at_most(task->end_block - chunk.first_block, CHUNK_BLOCKS);
        dequantize_chunk(reader, &chunk);
        /* The groups are of even size, since under four rows have too few sums to hide the latency. */
        for (unsigned row = 0, groups = (task->rows + GROUP_ROWS - 1) / GROUP_ROWS; groups; groups--) {
            unsigned rows = (task->rows - row) / groups;
            switch (rows) {
            case 1: add_group(task->a + row, 1, &chunk, sums + row); break;
            case 2: add_group(task->a + row, 2, &chunk, sums + row); break;
            case 3: add_group(task->a + row, 3, &chunk, sums + row); break;
            case 4: add_group(task->a + row, 4, &chunk, sums + row); break;
            default: add_group(task->a + row, GROUP_ROWS, &chunk, sums + row);
            }
            row += rows;
        }
    }
}
#endif

#endif
