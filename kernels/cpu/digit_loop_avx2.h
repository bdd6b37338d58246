/* digit_loop.h's loop in AVX2. A quad of weights meets four digits that are broadcast from memory, so no sum
 * crosses lanes. A plane's dot product grows in two 16-bit parts, which may wrap on the way, but end within
 * 16 * 12 * 128. */
#ifndef MXFP4_CPU_DIGIT_LOOP_AVX2_H
#define MXFP4_CPU_DIGIT_LOOP_AVX2_H

AVX2 ALWAYS_INLINE __m256i broadcast_word(const void *word) {
    int32_t value;
    memcpy(&value, word, sizeof value);
    return _mm256_set1_epi32(value);
}

/* The barrier keeps the callers' order, which interleaves several sums to fill the pipes. Without it the
 * compiler multiplies first and adds last, and spills. */
AVX2 ALWAYS_INLINE __m256i add_quad(__m256i parts, __m256i weights, __m256i digits) {
    parts = _mm256_add_epi16(parts, _mm256_maddubs_epi16(weights, digits));
    __asm__ volatile("" : "+x"(parts));
    return parts;
}

AVX2 ALWAYS_INLINE __m256i join_parts(__m256i parts, int16_t factor) {
    return _mm256_madd_epi16(parts, _mm256_set1_epi16(factor));
}

/* Adds the term that begins at plane `first`, given the parts from that plane on. */
AVX2 ALWAYS_INLINE __m256 add_term(const a_block *a, int first, const __m256i parts[], __m256 weight_scales,
                                   __m256 sums) {
    __m256i dots = first == 0 && MAIN_PLANES == 2
                       ? _mm256_sub_epi32(join_parts(parts[0], 256), join_parts(parts[MAIN_PLANES - 1], 1))
                       : join_parts(parts[0], 1);
    __m256 unit = _mm256_broadcast_ss(&a->half_unit);
    for (int plane = MAIN_PLANES; plane <= first; plane++)
        unit = _mm256_mul_ps(unit, _mm256_set1_ps(LOW_PLANE_STEP));
    /* A NaN in the second operand survives the minimum. */
    __m256 scales = _mm256_min_ps(_mm256_set1_ps(FLT_MAX), _mm256_mul_ps(unit, weight_scales));
    return _mm256_fmadd_ps(_mm256_cvtepi32_ps(dots), scales, sums);
}

/* Rare, and out of line to leave the main loop its registers. */
AVX2 __attribute__((noinline)) static void add_floats(const a_block *a, panel_reader reader, unsigned block,
                                                      float row[PANEL]) {
    for (int half = 0; half < HALVES; half++, row += LANES) {
        __m256i words[QUADS / 2];
        load_codes(reader, block, half, words);
        __m256 parts[4] = {0}, scales = load_scales(reader, block, half);
#pragma GCC unroll 32
        for (int i = 0; i < BLOCK; i++)
            parts[i % 4] =
                _mm256_fmadd_ps(_mm256_set1_ps(float_at(a, i)),
                                dequantize(unpack_quad(words, i / 4, 0), i % 4, scales), parts[i % 4]);
        __m256 dots = _mm256_add_ps(_mm256_add_ps(parts[0], parts[1]), _mm256_add_ps(parts[2], parts[3]));
        _mm256_storeu_ps(row, _mm256_add_ps(_mm256_loadu_ps(row), dots));
    }
}

/* A lone row multiplies each quad as it is unpacked, so that the shuffles overlap the products. */
AVX2 ALWAYS_INLINE void add_lone_block(const a_block *a, int planes, panel_reader reader, unsigned block,
                                       float row[PANEL]) {
#pragma GCC unroll 2
    for (int half = 0; half < HALVES; half++, row += LANES) {
        __m256i words[QUADS / 2], parts[MAX_PLANES];
        load_codes(reader, block, half, words);
        for (int plane = 0; plane < planes; plane++)
            parts[plane] = broadcast_word(a->corrections[plane]);
#pragma GCC unroll 8
        for (int i = 0; i < QUADS; i++) {
            int quad = i / 2 + i % 2 * (QUADS / 2);
            __m256i weights = unpack_quad(words, quad, WEIGHT_OFFSET);
            for (int plane = 0; plane < planes; plane++)
                parts[plane] = add_quad(parts[plane], weights, broadcast_word(&a->digits[plane][4 * quad]));
        }
        __m256 scales = load_scales(reader, block, half),
               sums = add_term(a, 0, parts, scales, _mm256_loadu_ps(row));
        for (int plane = MAIN_PLANES; plane < planes; plane++)
            sums = add_term(a, plane, parts + plane, scales, sums);
        _mm256_storeu_ps(row, sums);
        __asm__("" ::: "memory"); /* loading the digits again is cheaper than keeping them */
    }
}

AVX2 ALWAYS_INLINE void add_lone_row(const panel_task *task, panel_reader reader, float row[PANEL]) {
    const a_block *a = task->a[0] + task->first_block;
    for (unsigned block = task->first_block, end = task->end_block; block < end; block++, a++) {
        if (MAX_PLANES == MAIN_PLANES || a->planes == MAIN_PLANES)
            add_lone_block(a, MAIN_PLANES, reader, block, row);
        else if (MAX_PLANES == 4 && a->planes == 3)
            add_lone_block(a, MAX_PLANES - 1, reader, block, row);
        else if (is_in_floats(a))
            add_floats(a, reader, block, row);
        else
            add_lone_block(a, MAX_PLANES, reader, block, row);
    }
}

/* Several rows share a block that is unpacked into memory. */
typedef struct weight_block {
    __m256i quads[QUADS][HALVES];
    __m256 scales[HALVES];
} weight_block;

AVX2 ALWAYS_INLINE void add_planes(const a_block *a, int first, int count, const weight_block *weights,
                                   __m256 sums[HALVES]) {
    __m256i parts[HALVES][MAIN_PLANES];
    __asm__("" : : "r"(weights) : "memory"); /* loading the weights again is cheaper than keeping them */
    for (int plane = 0; plane < count; plane++)
        parts[0][plane] = parts[1][plane] = broadcast_word(a->corrections[first + plane]);
#pragma GCC unroll 8
    for (int quad = 0; quad < QUADS; quad++)
        for (int plane = 0; plane < count; plane++) {
            __m256i digits = broadcast_word(&a->digits[first + plane][4 * quad]);
            for (int half = 0; half < HALVES; half++)
                parts[half][plane] = add_quad(parts[half][plane], weights->quads[quad][half], digits);
        }
    for (int half = 0; half < HALVES; half++)
        sums[half] = add_term(a, first, parts[half], weights->scales[half], sums[half]);
}

AVX2 ALWAYS_INLINE void add_digits(const a_block *a, const weight_block *weights, float row[PANEL]) {
    __m256 sums[HALVES] = {_mm256_loadu_ps(row), _mm256_loadu_ps(row + LANES)};
    add_planes(a, 0, MAIN_PLANES, weights, sums);
    for (int plane = MAIN_PLANES; plane < MAX_PLANES && plane < (int)a->planes; plane++)
        add_planes(a, plane, 1, weights, sums);
    _mm256_storeu_ps(row, sums[0]);
    _mm256_storeu_ps(row + LANES, sums[1]);
}

AVX2 ALWAYS_INLINE void add_rows(const panel_task *task, panel_reader reader, float sums[][PANEL]) {
    for (unsigned block = task->first_block, end = task->end_block, rows = task->rows; block < end; block++) {
        weight_block weights;
        for (int half = 0; half < HALVES; half++) {
            __m256i words[QUADS / 2];
            load_codes(reader, block, half, words);
            for (int quad = 0; quad < QUADS; quad++)
                weights.quads[quad][half] = unpack_quad(words, quad, WEIGHT_OFFSET);
            weights.scales[half] = load_scales(reader, block, half);
        }
        for (unsigned row = 0; row < rows; row++) {
            const a_block *a = task->a[row] + block;
            if (is_in_floats(a))
                add_floats(a, reader, block, sums[row]);
            else
                add_digits(a, &weights, sums[row]);
        }
    }
}

AVX2 static void add_panel_avx2(const panel_task *task, unsigned first_column, float sums[][PANEL]) {
    if (task->rows == 1)
        add_lone_row(task, reader_of(task, first_column), sums[0]);
    else
        add_rows(task, reader_of(task, first_column), sums);
}

#endif
