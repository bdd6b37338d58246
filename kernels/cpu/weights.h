/* The main loop's operands, and how it unpacks a block of weights. They are doubled, which makes them
 * integers, and are in integer_block's order: the even k, and then the odd. */
#ifndef MXFP4_CPU_WEIGHTS_H
#define MXFP4_CPU_WEIGHTS_H

#include "layout.h"
#include "simd.h"

typedef struct a_block a_block;

typedef struct panel_task {
    const a_block *a[TILE_M]; /* each row's block 0 */
    unsigned rows;
    const unsigned char *codes, *scales; /* the whole packed matrix */
    unsigned blocks, first_block, end_block;
} panel_task;

static const int8_t DOUBLED[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/* Returns the scale. */
ALWAYS_INLINE float unpack_column(const panel_task *task, unsigned column, unsigned block,
                                  int8_t doubled[BLOCK]) {
    const unsigned char *codes = task->codes + packed_code_offset(column, block, task->blocks);
    for (int i = 0; i < BLOCK_BYTES; i++) {
        doubled[i] = DOUBLED[codes[i] & 15];
        doubled[BLOCK_BYTES + i] = DOUBLED[codes[i] >> 4];
    }
    return e8m0_value(task->scales[packed_scale_offset(column, block, task->blocks)]);
}

#if HAS_AVX2_PATH
/* A register holds half of a panel, a column to each 32-bit lane: a scale, a sum, or a quad of four weights.
 * The lanes have columns 0, 2, 4, 6, 1, 3, 5 and 7, since that order needs no codes moved across the middle.
 */
enum { LANES = 8, HALVES = PANEL / LANES, QUADS = BLOCK / 4 };

typedef struct panel_reader {
    const unsigned char *codes, *scale_words; /* of block 0 */
    unsigned first_byte;                      /* two panels share their words of scales */
} panel_reader;

ALWAYS_INLINE panel_reader reader_of(const panel_task *task, unsigned first_column) {
    return (panel_reader){task->codes + packed_code_offset(first_column, 0, task->blocks),
                          task->scales + packed_scale_offset(first_column / 32 * 32, 0, task->blocks),
                          first_column / PANEL % 2};
}

/* A word for each column: words[i] has the codes of quad i in its low nibbles, and of quad 4 + i in its high.
 */
AVX2 ALWAYS_INLINE void load_codes(panel_reader reader, size_t block, int half, __m256i words[QUADS / 2]) {
    enum { PREFETCH_BYTES = 2048 };
    const unsigned char *codes = reader.codes + (block * PANEL + LANES * half) * BLOCK_BYTES;
    __builtin_prefetch(codes + PREFETCH_BYTES);
    __builtin_prefetch(codes + PREFETCH_BYTES + 64);
    const __m256i *pairs = (const __m256i *)codes;
    for (int i = 0; i < 4; i++)
        words[i] = _mm256_loadu_si256(pairs + i);
    __m256i low01 = _mm256_unpacklo_epi32(words[0], words[1]),
            high01 = _mm256_unpackhi_epi32(words[0], words[1]);
    __m256i low23 = _mm256_unpacklo_epi32(words[2], words[3]),
            high23 = _mm256_unpackhi_epi32(words[2], words[3]);
    words[0] = _mm256_unpacklo_epi64(low01, low23);
    words[1] = _mm256_unpackhi_epi64(low01, low23);
    words[2] = _mm256_unpacklo_epi64(high01, high23);
    words[3] = _mm256_unpackhi_epi64(high01, high23);
}

/* Its doubled weights, plus `offset`. */
AVX2 ALWAYS_INLINE __m256i unpack_quad(const __m256i words[QUADS / 2], int quad, char offset) {
    __m256i values = _mm256_add_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)DOUBLED)),
                                     _mm256_set1_epi8(offset));
    __m256i codes = quad < QUADS / 2 ? words[quad] : _mm256_srli_epi16(words[quad - QUADS / 2], 4);
    return _mm256_shuffle_epi8(values, _mm256_and_si256(codes, _mm256_set1_epi8(15)));
}

AVX2 ALWAYS_INLINE __m256 load_scales(panel_reader reader, size_t block, int half) {
    /* Shuffles that move one byte of each word to its top, and clear the rest. */
    static const uint32_t TO_TOP[4][4] = {{0x00808080, 0x04808080, 0x08808080, 0x0C808080},
                                          {0x01808080, 0x05808080, 0x09808080, 0x0D808080},
                                          {0x02808080, 0x06808080, 0x0A808080, 0x0E808080},
                                          {0x03808080, 0x07808080, 0x0B808080, 0x0F808080}};
    const unsigned char *words = reader.scale_words + block / 8 * 256 + block % 4 * 64 + 4 * LANES * half;
    if (half == 0)
        __builtin_prefetch(words + 512);
    __m256i ordered = _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)words),
                                                  _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    __m128i to_top = _mm_loadu_si128((const __m128i *)TO_TOP[block / 4 % 2 * 2 + reader.first_byte]);
    __m256i exponents =
        _mm256_srli_epi32(_mm256_shuffle_epi8(ordered, _mm256_broadcastsi128_si256(to_top)), 1);
    /* As exponents, the bytes 0 and 0xFF would be zero and infinity. They mean 2^-127 and NaN. */
    __m256 scales = _mm256_castsi256_ps(_mm256_max_epi32(exponents, _mm256_set1_epi32(1 << 22)));
    return _mm256_fmadd_ps(scales, _mm256_setzero_ps(), scales);
}

/* Weight i of a quad that has no offset. */
AVX2 ALWAYS_INLINE __m256 dequantize(__m256i quad, int i, __m256 scales) {
    __m256i doubled = _mm256_srai_epi32(_mm256_slli_epi32(quad, 24 - 8 * i), 24);
    return _mm256_mul_ps(_mm256_cvtepi32_ps(doubled), _mm256_mul_ps(scales, _mm256_set1_ps(0.5F)));
}

AVX2 static void restore_column_order(unsigned rows, float sums[][PANEL]) {
    __m256i lane_of_column = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (unsigned row = 0; row < rows; row++)
        for (int i = 0; i < PANEL; i += LANES)
            _mm256_storeu_ps(&sums[row][i],
                             _mm256_permutevar8x32_ps(_mm256_loadu_ps(&sums[row][i]), lane_of_column));
}
#endif

#endif
