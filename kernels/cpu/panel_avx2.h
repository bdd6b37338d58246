/* panel.h's loop in AVX2. Eight registers hold a block of eight columns, a column to a 32-bit lane, and each
 * meets four digits of A that are broadcast from memory. So no sum crosses lanes. */
#ifndef MXFP4_CPU_PANEL_AVX2_H
#define MXFP4_CPU_PANEL_AVX2_H

enum { LANES = 8, PREFETCH_BYTES = 2048 };

/* Lanes hold columns 0, 2, 4, 6, 1, 3, 5 and 7: the order that needs no shuffle across a register's halves.
 */
typedef struct weight_block {
    __m256i quads[BLOCK / 4]; /* doubled, plus WEIGHT_OFFSET; in integer_block's order */
    __m256 scales;
} weight_block;

AVX2 ALWAYS_INLINE void unpack_codes(const unsigned char *codes, __m256i quads[BLOCK / 4]) {
    __m256i pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_loadu_si256((const __m256i *)codes + i);
    __m256i low01 = _mm256_unpacklo_epi32(pairs[0], pairs[1]),
            high01 = _mm256_unpackhi_epi32(pairs[0], pairs[1]);
    __m256i low23 = _mm256_unpacklo_epi32(pairs[2], pairs[3]),
            high23 = _mm256_unpackhi_epi32(pairs[2], pairs[3]);
    __m256i words[4] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                        _mm256_unpacklo_epi64(high01, high23), _mm256_unpackhi_epi64(high01, high23)};
    __m256i values = _mm256_add_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)DOUBLED)),
                                     _mm256_set1_epi8(WEIGHT_OFFSET));
    __m256i nibble = _mm256_set1_epi8(15);
    for (int i = 0; i < 4; i++) {
        quads[i] = _mm256_shuffle_epi8(values, _mm256_and_si256(words[i], nibble));
        quads[4 + i] = _mm256_shuffle_epi8(values, _mm256_and_si256(_mm256_srli_epi16(words[i], 4), nibble));
    }
}

/* Each column has a word, whose `byte` is this block's scale. */
AVX2 ALWAYS_INLINE __m256 unpack_scales(const unsigned char *words, unsigned byte) {
    __m256i ordered = _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)words),
                                                  _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    __m256i top = _mm256_sllv_epi32(ordered, _mm256_set1_epi32((int)(24 - 8 * byte)));
    __m256i exponents = _mm256_and_si256(_mm256_srli_epi32(top, 1), _mm256_set1_epi32(0xFF << 23));
    /* As exponents, the bytes 0 and 0xFF would be zero and infinity. They mean 2^-127 and NaN. */
    __m256 scales = _mm256_castsi256_ps(_mm256_max_epi32(exponents, _mm256_set1_epi32(1 << 22)));
    return _mm256_fmadd_ps(scales, _mm256_setzero_ps(), scales);
}

AVX2 ALWAYS_INLINE __m256i broadcast_word(const void *word) {
    int32_t value;
    memcpy(&value, word, sizeof value);
    return _mm256_set1_epi32(value);
}

/* A plane's dot products, times `factor`. The 16-bit sums may wrap on the way, but end within 16 * 12 * 128.
 */
AVX2 ALWAYS_INLINE __m256i plane_dots(const digit_block *a, unsigned plane, const weight_block *weights,
                                      int16_t factor) {
    __m256i sums = broadcast_word(a->corrections[plane]);
    for (int i = 0; i < BLOCK / 4; i++) {
        sums = _mm256_add_epi16(
            sums, _mm256_maddubs_epi16(weights->quads[i], broadcast_word(&a->digits[plane][4 * i])));
        __asm__(""
                : "+x"(sums)); /* or the compiler makes a tree of the additions, and runs out of registers */
    }
    return _mm256_madd_epi16(sums, _mm256_set1_epi16(factor));
}

AVX2 ALWAYS_INLINE __m256 add_term(__m256i dots, __m256 unit, const weight_block *weights, __m256 sums) {
    /* A NaN in the second operand survives the minimum. */
    __m256 scales = _mm256_min_ps(_mm256_set1_ps(FLT_MAX), _mm256_mul_ps(unit, weights->scales));
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(dots), scales, sums);
}

AVX2 ALWAYS_INLINE __m256 add_digits(const digit_block *a, const weight_block *weights, __m256 sums) {
    __m256 unit = _mm256_set1_ps(a->half_unit);
    __m256i dots = plane_dots(a, 0, weights, MAIN_PLANES == 2 ? 256 : 1);
    if (MAIN_PLANES == 2)
        dots = _mm256_sub_epi32(dots, plane_dots(a, MAIN_PLANES - 1, weights, 1));
    sums = add_term(dots, unit, weights, sums);
    for (unsigned plane = MAIN_PLANES; plane < MAX_PLANES && plane < a->planes; plane++) {
        unit = _mm256_mul_ps(unit, _mm256_set1_ps(LOW_PLANE_STEP));
        sums = add_term(plane_dots(a, plane, weights, 1), unit, weights, sums);
    }
    return sums;
}

/* Rare. It unpacks again, out of line, to leave the main loop its registers. */
AVX2 __attribute__((noinline)) static void add_float_rows(const panel_task *task, unsigned block,
                                                          const unsigned char *codes, __m256 scales,
                                                          float (*sums)[PANEL], unsigned first_lane) {
    __m256i quads[BLOCK / 4];
    __m256 weights[BLOCK], half_scales = _mm256_mul_ps(scales, _mm256_set1_ps(0.5F));
    unpack_codes(codes, quads);
    for (int i = 0; i < BLOCK / 4; i++) {
        __m256i doubled = _mm256_sub_epi8(quads[i], _mm256_set1_epi8(WEIGHT_OFFSET));
        for (int j = 0; j < 4; j++) {
            __m256i integers = _mm256_srai_epi32(_mm256_slli_epi32(doubled, 24 - 8 * j), 24);
            weights[4 * i + j] = _mm256_mul_ps(_mm256_cvtepi32_ps(integers), half_scales);
        }
    }
    for (unsigned row = 0; row < task->rows; row++) {
        const digit_block *a = task->a[row] + block;
        if (a->planes != IN_FLOATS)
            continue;
        __m256 parts[4] = {0};
        for (int i = 0; i < MAX_PLANES * BLOCK / 4; i += 4)
            for (int j = 0; j < 4; j++)
                parts[j] = _mm256_fmadd_ps(_mm256_set1_ps(a->floats[i + j]), weights[i + j], parts[j]);
        __m256 dots = _mm256_add_ps(_mm256_add_ps(parts[0], parts[1]), _mm256_add_ps(parts[2], parts[3]));
        _mm256_storeu_ps(&sums[row][first_lane],
                         _mm256_add_ps(_mm256_loadu_ps(&sums[row][first_lane]), dots));
    }
}

AVX2 ALWAYS_INLINE void multiply_rows(const panel_task *task, unsigned rows, unsigned first_column,
                                      float sums[][PANEL]) {
    const unsigned char *codes =
        task->codes + packed_code_offset(first_column, task->first_block, task->blocks);
    const unsigned char *scales = task->scales + packed_scale_offset(first_column, 0, task->blocks);
    unsigned first_byte = first_column / PANEL % 2;
    scales -= first_byte;
    for (unsigned block = task->first_block, end = task->end_block; block < end; block++) {
        const unsigned char *scale_words = scales + block / 8 * 256 + block % 4 * 64;
        __builtin_prefetch(scale_words + 512);
        for (unsigned lane = 0; lane < PANEL; lane += LANES, codes += LANES * BLOCK_BYTES) {
            __builtin_prefetch(codes + PREFETCH_BYTES);
            __builtin_prefetch(codes + PREFETCH_BYTES + 64);
            weight_block weights;
            weights.scales = unpack_scales(scale_words + 4 * lane, block / 4 % 2 * 2 + first_byte);
            unpack_codes(codes, weights.quads);
            bool has_floats = false;
            for (unsigned row = 0; row < rows; row++) {
                const digit_block *a = task->a[row] + block;
                if (__builtin_expect(A_VALUES == TYPE_BF16 && a->planes == IN_FLOATS, false))
                    has_floats = true;
                else
                    _mm256_storeu_ps(&sums[row][lane],
                                     add_digits(a, &weights, _mm256_loadu_ps(&sums[row][lane])));
            }
            if (__builtin_expect(has_floats, false))
                add_float_rows(task, block, codes, weights.scales, sums, lane);
        }
    }
}

AVX2 static void multiply_panel_avx2(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    if (task->rows == 1)
        multiply_rows(task, 1, first_column, sums);
    else
        multiply_rows(task, task->rows, first_column, sums);
    __m256i lane_of_column = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (unsigned row = 0; row < task->rows; row++)
        for (float *sum = sums[row]; sum < sums[row] + PANEL; sum += LANES)
            _mm256_storeu_ps(sum, _mm256_permutevar8x32_ps(_mm256_loadu_ps(sum), lane_of_column));
}

#endif
