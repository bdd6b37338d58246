/* The three MXFP4 operations on the CPU.
 *
 *   _prepare  turns an MXFP4 (or freshly quantised) A into small integers, once, in the workspace;
 *   the GEMM  gives a workgroup TILE_M x TILE_N outputs over a SPLIT_K-th of K. It unpacks a block of 16
 *             weight rows once for all TILE_M rows of A, and adds the blocks in ascending order;
 *   _reduce   adds the splits' partial sums in order, where there are several.
 *
 * A block's dot product is an exact integer, so the AVX2 and portable paths give the same bits. */
#include "mxfp4_block.h"

#include <float.h>
#include <stdbool.h>

#if SIMD && defined(__x86_64__)
#include <immintrin.h>
#define HAS_AVX2_PATH 1
#else
#define HAS_AVX2_PATH 0
#endif

#define A_IS_FP4 (OPERATION != OP_W4A16)

enum { PANEL = 16 /* weight rows whose blocks lie together */ };

/* Twice each code's value. */
static const int8_t DOUBLED[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

typedef struct integer_block {
    int8_t even[BLOCK_BYTES], odd[BLOCK_BYTES];
    float half_scale;
    int32_t sum;
} integer_block;

_Static_assert(sizeof(integer_block) == INTEGER_BLOCK_BYTES, "dot.lua sizes the workspace");

/* `rows` rows of A by one panel of B, over blocks [first_block, end_block). */
typedef struct panel_task {
    const mxfp4_kernel_args *args;
    unsigned first_row, rows, first_column, first_block, end_block;
} panel_task;

ALWAYS_INLINE integer_block *integer_a(const mxfp4_kernel_args *args, unsigned row, unsigned block) {
    return (integer_block *)args->workspace + (size_t)row * (args->k / BLOCK) + block;
}

ALWAYS_INLINE float *partial_sums(const mxfp4_kernel_args *args, unsigned split, unsigned row) {
    return (float *)integer_a(args, A_IS_FP4 ? args->m : 0, 0) + ((size_t)split * args->m + row) * args->n;
}

ALWAYS_INLINE const unsigned char *panel_codes(const panel_task *task, unsigned block) {
    return task->args->b + ((size_t)(task->first_column / PANEL) * (task->args->k / BLOCK) + block) * 256;
}

/* A column's scale is 4 bytes after the one before. */
ALWAYS_INLINE const unsigned char *panel_scales(const panel_task *task, unsigned block) {
    return task->args->b_scale + packed_scale_offset(task->first_column, block, task->args->k / BLOCK);
}

#if A_IS_FP4
static void prepare(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    unsigned blocks = args->k / BLOCK, first_row = workgroup[0] * PREPARE_ROWS;
    for (unsigned row = first_row; row < at_most(first_row + PREPARE_ROWS, args->m); row++)
        for (unsigned block = 0; block < blocks; block++) {
            const unsigned char *a = args->a + (size_t)row * args->a_stride;
            unsigned char codes[BLOCK_BYTES];
#if OPERATION & OP_QUANTIZES
            unsigned scale = quantize_block(a + 2 * BLOCK * block, OPTION_ROUNDING(args->options), codes);
#else
            memcpy(codes, a + BLOCK_BYTES * block, BLOCK_BYTES);
            unsigned scale = args->a_scale[args->options & OPTION_PACKED_A_SCALES
                                               ? packed_scale_offset(row, block, blocks)
                                               : (size_t)row * args->a_scale_row_stride + block];
#endif
            integer_block integers = {.half_scale = 0.5F * e8m0_value(scale)};
            for (int i = 0; i < BLOCK_BYTES; i++) {
                integers.even[i] = DOUBLED[codes[i] & 15];
                integers.odd[i] = DOUBLED[codes[i] >> 4];
                integers.sum += integers.even[i] + integers.odd[i];
            }
            *integer_a(args, row, block) = integers;
        }
}

static void multiply_portable(const panel_task *task, float sums[TILE_M][PANEL]) {
    for (unsigned block = task->first_block; block < task->end_block; block++)
        for (int column = 0; column < PANEL; column++) {
            const unsigned char *codes = panel_codes(task, block) + BLOCK_BYTES * column;
            float half_scale = 0.5F * e8m0_value(panel_scales(task, block)[4 * column]);
            for (unsigned row = 0; row < task->rows; row++) {
                const integer_block *a = integer_a(task->args, task->first_row + row, block);
                int dot = 0;
                for (int i = 0; i < BLOCK_BYTES; i++)
                    dot += a->even[i] * DOUBLED[codes[i] & 15] + a->odd[i] * DOUBLED[codes[i] >> 4];
                /* Capped, so that a dot product of zero under two huge scales stays zero. */
                float scale = a->half_scale * half_scale;
                sums[row][column] += (float)dot * (scale > FLT_MAX ? FLT_MAX : scale);
            }
        }
}

#if HAS_AVX2_PATH
#define AVX2 __attribute__((target("avx2")))

enum { UNSIGNED_OFFSET = 12 /* maddubs wants one operand unsigned */ };

/* Lane l of weights[i] gets column l's even k from 8i on; weights[4 + i] has the odd ones. */
AVX2 ALWAYS_INLINE void unpack_8_columns(const unsigned char *codes, __m256i weights[8]) {
    __m256i pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu2_m128i((const __m128i *)codes + 4 + i, (const __m128i *)codes + i);
    __m256i low01 = _mm256_unpacklo_epi32(pairs[0], pairs[1]),
            high01 = _mm256_unpackhi_epi32(pairs[0], pairs[1]);
    __m256i low23 = _mm256_unpacklo_epi32(pairs[2], pairs[3]),
            high23 = _mm256_unpackhi_epi32(pairs[2], pairs[3]);
    __m256i words[4] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                        _mm256_unpacklo_epi64(high01, high23), _mm256_unpackhi_epi64(high01, high23)};
    __m256i values = _mm256_add_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)DOUBLED)),
                                     _mm256_set1_epi8(UNSIGNED_OFFSET));
    __m256i nibble = _mm256_set1_epi8(15);
    for (int i = 0; i < 4; i++) {
        weights[i] = _mm256_shuffle_epi8(values, _mm256_and_si256(words[i], nibble));
        weights[4 + i] =
            _mm256_shuffle_epi8(values, _mm256_and_si256(_mm256_srli_epi16(words[i], 4), nibble));
    }
}

/* `scales` is the byte of the first column, within its aligned word. */
AVX2 ALWAYS_INLINE __m256 half_scales_of_8_columns(const unsigned char *scales) {
    unsigned byte = (uintptr_t)scales % 4;
    __m256i words = _mm256_loadu_si256((const __m256i *)(scales - byte));
    __m256i bytes = _mm256_and_si256(_mm256_srli_epi32(words, (int)(8 * byte)), _mm256_set1_epi32(0xFF));
    __m256i special = _mm256_or_si256(_mm256_cmpeq_epi32(bytes, _mm256_setzero_si256()),
                                      _mm256_cmpeq_epi32(bytes, _mm256_set1_epi32(NAN_SCALE)));
    __m256i bits =
        _mm256_or_si256(_mm256_slli_epi32(bytes, 23), _mm256_and_si256(special, _mm256_set1_epi32(1 << 22)));
    return _mm256_mul_ps(_mm256_castsi256_ps(bits), _mm256_set1_ps(0.5F));
}

AVX2 static void multiply_avx2(const panel_task *task, float sums[TILE_M][PANEL]) {
    for (unsigned block = task->first_block; block < task->end_block; block++)
        for (int column = 0; column < PANEL; column += 8) {
            __m256i weights[8];
            unpack_8_columns(panel_codes(task, block) + BLOCK_BYTES * column, weights);
            __m256 half_scales = half_scales_of_8_columns(panel_scales(task, block) + 4 * column);
            const integer_block *a = integer_a(task->args, task->first_row, block);
            for (unsigned row = 0; row < task->rows; row++, a += task->args->k / BLOCK) {
                __m256i pairs = _mm256_setzero_si256();
                for (int i = 0; i < 8; i++) {
                    int32_t four_values;
                    memcpy(&four_values, (const char *)a + 4 * i, sizeof four_values);
                    pairs = _mm256_add_epi16(
                        pairs, _mm256_maddubs_epi16(weights[i], _mm256_set1_epi32(four_values)));
                }
                __m256i dots = _mm256_sub_epi32(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)),
                                                _mm256_set1_epi32(UNSIGNED_OFFSET * a->sum));
                /* A NaN in the second operand survives the minimum. */
                __m256 scales = _mm256_min_ps(_mm256_set1_ps(FLT_MAX),
                                              _mm256_mul_ps(_mm256_set1_ps(a->half_scale), half_scales));
                float *sum = &sums[row][column];
                _mm256_storeu_ps(sum, _mm256_add_ps(_mm256_loadu_ps(sum),
                                                    _mm256_mul_ps(_mm256_cvtepi32_ps(dots), scales)));
            }
        }
}
#endif

#else /* bf16 A: floats, in loops that the compiler vectorises for either instruction set */

ALWAYS_INLINE void multiply_floats(const panel_task *task, float sums[TILE_M][PANEL]) {
    typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));
    for (unsigned block = task->first_block; block < task->end_block; block++) {
        float weights[BLOCK][PANEL];
        for (int column = 0; column < PANEL; column++) {
            const unsigned char *codes = panel_codes(task, block) + BLOCK_BYTES * column;
            float half_scale = 0.5F * e8m0_value(panel_scales(task, block)[4 * column]), values[16];
            for (int code = 0; code < 16; code++)
                values[code] = (float)DOUBLED[code] * half_scale;
            for (int i = 0; i < BLOCK_BYTES; i++) {
                weights[2 * i][column] = values[codes[i] & 15];
                weights[2 * i + 1][column] = values[codes[i] >> 4];
            }
        }
        for (unsigned row = 0; row < task->rows; row++) {
            const unsigned char *a = task->args->a + (size_t)(task->first_row + row) * task->args->a_stride;
            eight_floats left = {0}, right = {0};
            for (int i = 0; i < BLOCK; i++) {
                float value = load_bf16(a, BLOCK * block + i);
                left += value * *(const eight_floats *)&weights[i][0];
                right += value * *(const eight_floats *)&weights[i][8];
            }
            *(eight_floats *)&sums[row][0] += left;
            *(eight_floats *)&sums[row][8] += right;
        }
    }
}

static void multiply_portable(const panel_task *task, float sums[TILE_M][PANEL]) {
    multiply_floats(task, sums);
}

#if HAS_AVX2_PATH
__attribute__((target("avx2"))) static void multiply_avx2(const panel_task *task, float sums[TILE_M][PANEL]) {
    multiply_floats(task, sums);
}
#endif
#endif

static void multiply_panel(const panel_task *task, float sums[TILE_M][PANEL]) {
#if HAS_AVX2_PATH
    if (__builtin_cpu_supports("avx2")) {
        multiply_avx2(task, sums);
        return;
    }
#endif
    multiply_portable(task, sums);
}

static void multiply(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    unsigned blocks = args->k / BLOCK, split = workgroup[2];
    panel_task task = {.args = args,
                       .first_row = workgroup[1] * TILE_M,
                       .rows = at_most(args->m - workgroup[1] * TILE_M, TILE_M),
                       .first_column = workgroup[0] * TILE_N,
                       .first_block = blocks * split / SPLIT_K,
                       .end_block = blocks * (split + 1) / SPLIT_K};
    for (unsigned end = at_most(task.first_column + TILE_N, args->n); task.first_column < end;
         task.first_column += PANEL) {
        float sums[TILE_M][PANEL] = {{0}};
        multiply_panel(&task, sums);
        for (unsigned row = 0; row < task.rows; row++)
            for (unsigned column = 0; column < at_most(end - task.first_column, PANEL); column++) {
                if (SPLIT_K == 1)
                    store_output(args, task.first_row + row, task.first_column + column, sums[row][column]);
                else
                    partial_sums(args, split, task.first_row + row)[task.first_column + column] =
                        sums[row][column];
            }
    }
}

static void reduce(const mxfp4_kernel_args *args, const unsigned workgroup[3]) {
    for (unsigned row = workgroup[0] * TILE_M; row < at_most((workgroup[0] + 1) * TILE_M, args->m); row++)
        for (unsigned column = 0; column < args->n; column++) {
            float sum = 0;
            for (unsigned split = 0; split < SPLIT_K; split++)
                sum += partial_sums(args, split, row)[column];
            store_output(args, row, column, sum);
        }
}

#if A_IS_FP4
ENTRY_POINTS(ENTRY_POINT(_prepare, prepare), ENTRY_POINT(, multiply), ENTRY_POINT(_reduce, reduce));
#else
ENTRY_POINTS(ENTRY_POINT(, multiply), ENTRY_POINT(_reduce, reduce));
#endif
