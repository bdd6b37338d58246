/* MFMA. In a TxT instruction, lane l holds row l % T of A and column l % T of B, for the k of group l / T.
 * Products are summed in fp32 within a block of 32 k; the scaled blocks and C are added with one rounding. */
#include <math.h>

#include "core/wave.h"

enum { MAX_TILE = 32, MAX_BLOCKS = 4, BLOCK = 32, STRIP = 16, STRIP_ROWS = 4 };

/* The first five are the values of cbsz and blgp. */
typedef enum { FP8, BF8, FP6, BF6, FP4, BF16, F16, CHOSEN } format;

#define SHAPE(tile, depth, a, b) ((tile) | (depth) << 8 | (a) << 16 | (b) << 20)

typedef struct {
    unsigned tile, depth, blocks, block_depth;
} shape;

/* A or B. A "line" is a row of A or a column of B. */
typedef struct {
    _Alignas(64) float values[2048]; /* [k][line] */
    double scales[LANES];            /* [block][line] */
    format format;
} factor;

/* Half a strip fills an AVX2 register. GCC keeps any wider vector in memory. */
typedef float half_strip __attribute__((vector_size(STRIP / 2 * sizeof(float))));

static shape shape_of(const instruction *in) {
    unsigned depth = in->op->parameter >> 8 & 0xFF, block_depth = min_u32(depth, BLOCK);
    return (shape){in->op->parameter & 0xFF, depth, depth / block_depth, block_depth};
}

static format format_of(const instruction *in, int side) {
    format fixed = in->op->parameter >> (16 + 4 * side) & 15;
    return fixed == CHOSEN ? (format)in->modifiers[MOD_CBSZ + side] : fixed;
}

static unsigned bits_per_element(format type) {
    return type == FP4 ? 4 : type >= BF16 ? 16 : 8;
}

/* An operand of eight registers is two of four: the first half of K, then the second. */
static unsigned k_of(shape s, unsigned bits, unsigned group, unsigned element) {
    unsigned run = min_u32(s.depth * s.tile / LANES, 128 / bits);
    return element < run ? group * run + element : s.depth / 2 + group * run + element - run;
}

ALWAYS_INLINE void decode_as(const wave *w, const operand *op, shape s, unsigned bits,
                             float (*convert)(uint32_t), float *restrict values) {
    for (unsigned first = 0; first < LANES; first += STRIP)
        for (unsigned i = 0; i < op->count; i++) {
            const uint32_t *words = vector_of(w, op->reg + i) + first;
            float *to = values + k_of(s, bits, first / s.tile, i * 32 / bits) * s.tile + first % s.tile;
            for (unsigned shift = 0; shift < 32; shift += bits, to += s.tile)
                for (int lane = 0; lane < STRIP; lane++)
                    to[lane] = convert(words[lane] >> shift);
        }
}

static bool is_scaled(const instruction *in) {
    return in->operand_count > 4;
}

static unsigned scale_shift(const instruction *in, int side) {
    return 8 * (modifier_bit(in, MOD_OP_SEL, side) + 2 * modifier_bit(in, MOD_OP_SEL_HI, side));
}

static void decode_scales(const wave *w, const instruction *in, int side, double *restrict scales) {
    const operand *op = is_scaled(in) ? source(in, 3 + side) : NULL;
    if (op && is_vector(op)) {
        const uint32_t *words = vector_of(w, op->reg), shift = scale_shift(in, side);
        EACH_LANE(lane) {
            scales[lane] = from_e8m0(words[lane] >> shift & 0xFF);
        }
        return;
    }
    if (op)
        fault_unconfirmed(w, "an MFMA scale that is not in a VGPR");
    double scale = op ? from_e8m0(read_defined_scalar(w, op, "the scale") >> 23 & 0xFF) : 1;
    EACH_LANE(lane) {
        scales[lane] = scale;
    }
}

static void decode(const wave *w, const instruction *in, int side, factor *out) {
    const operand *op = source(in, side);
    shape s = shape_of(in);
    out->format = format_of(in, side);
    switch (out->format) {
    case FP4: decode_as(w, op, s, 4, from_fp4, out->values); break;
    case FP8: decode_as(w, op, s, 8, from_fp8, out->values); break;
    case BF8: decode_as(w, op, s, 8, from_bf8, out->values); break;
    case BF16: decode_as(w, op, s, 16, from_bf16, out->values); break;
    default: decode_as(w, op, s, 16, from_f16, out->values); break;
    }
    decode_scales(w, in, side, out->scales);
}

/* Adds the product's four rows from `row`, and 16 columns from `column`, to `sums`. */
static void multiply_strips(shape s, const factor *a, const factor *b, unsigned row, unsigned column,
                            double sums[restrict STRIP_ROWS][STRIP]) {
    for (unsigned block = 0; block < s.blocks; block++) {
        half_strip partial[STRIP_ROWS][2] = {0};
        for (size_t at = block * BLOCK * s.tile, end = at + s.block_depth * s.tile; at < end; at += s.tile) {
            half_strip left, right;
            memcpy(&left, b->values + at + column, sizeof left);
            memcpy(&right, b->values + at + column + STRIP / 2, sizeof right);
#pragma GCC unroll 4
            for (int i = 0; i < STRIP_ROWS; i++) {
                partial[i][0] += a->values[at + row + i] * left;
                partial[i][1] += a->values[at + row + i] * right;
            }
        }
        float products[STRIP_ROWS][STRIP];
        memcpy(products, partial, sizeof products);
        const double *row_scales = a->scales + block * s.tile + row,
                     *column_scales = b->scales + block * s.tile + column;
        for (int i = 0; i < STRIP_ROWS; i++)
            for (int j = 0; j < STRIP; j++)
                sums[i][j] += products[i][j] * row_scales[i] * column_scales[j];
    }
}

/* The row of the result that an accumulator register holds in a lane. Its column is lane % T. */
static unsigned row_of(shape s, unsigned index, unsigned lane) {
    return index / 4 * 8 + lane / s.tile * 4 + index % 4;
}

static void accumulate(shape s, const factor *a, const factor *b, lanes *restrict accumulators,
                       unsigned count) {
    for (unsigned index = 0; index < count; index += STRIP_ROWS)
        for (unsigned first = 0; first < LANES; first += STRIP) {
            double sums[STRIP_ROWS][STRIP];
            for (int i = 0; i < STRIP_ROWS; i++)
                for (size_t j = 0; j < STRIP; j++)
                    sums[i][j] = float_of(accumulators[index + i][first + j]);
            multiply_strips(s, a, b, row_of(s, index, first), first % s.tile, sums);
            for (int i = 0; i < STRIP_ROWS; i++)
                for (size_t j = 0; j < STRIP; j++)
                    accumulators[index + i][first + j] = bits_of((float)sums[i][j]);
        }
}

/* For each block, a bit for each line. */
typedef struct {
    uint32_t tainted_data[MAX_BLOCKS], tainted_scale[MAX_BLOCKS], all_zero[MAX_BLOCKS];
    uint32_t known_nan; /* lines with a defined NaN scale: their results are NaN whatever else they hold */
} line_taint;

static line_taint survey(const wave *w, const instruction *in, int side, const factor *f) {
    shape s = shape_of(in);
    const operand *op = source(in, side);
    unsigned bits = bits_per_element(f->format);
    line_taint found = {0};
    for (unsigned i = 0; i < op->count; i++)
        EACH_LANE_IN(lane, nonzero_lanes(taint_of(w, op->reg + i))) {
            found.tainted_data[k_of(s, bits, lane / s.tile, i * 32 / bits) / BLOCK] |= BIT(lane % s.tile);
        }
    if (is_scaled(in) && is_vector(source(in, 3 + side))) {
        const uint32_t *taint = taint_of(w, source(in, 3 + side)->reg), shift = scale_shift(in, side);
        EACH_LANE(lane) {
            if (taint[lane] >> shift & 0xFF)
                found.tainted_scale[lane / s.tile] |= BIT(lane % s.tile);
            else if (isnan(f->scales[lane]))
                found.known_nan |= BIT(lane % s.tile);
        }
    }
    for (unsigned block = 0; block < s.blocks; block++) {
        lanes any = {0};
        for (unsigned k = block * BLOCK; k < block * BLOCK + s.block_depth; k++)
            for (unsigned line = 0; line < s.tile; line++)
                any[line] |= f->values[k * s.tile + line] != 0;
        found.all_zero[block] = ~(uint32_t)nonzero_lanes(any) & ~found.tainted_data[block];
    }
    return found;
}

/* The columns of one row that taint reaches. Junk in fp4, which has no NaN, is harmless against zeros. */
static uint32_t tainted_columns(shape s, const line_taint sides[2], const factor *a, const factor *b,
                                unsigned row) {
    uint32_t columns = 0;
    for (unsigned block = 0; block < s.blocks; block++) {
        if (sides[0].tainted_scale[block] & BIT(row))
            columns = ~0U;
        if (sides[0].tainted_data[block] & BIT(row))
            columns |= a->format == FP4 ? ~sides[1].all_zero[block] : ~0U;
        if (b->format != FP4 || !(sides[0].all_zero[block] & BIT(row)))
            columns |= sides[1].tainted_data[block];
        columns |= sides[1].tainted_scale[block];
    }
    return columns;
}

static void find_taint(const wave *w, const instruction *in, const factor *a, const factor *b, lanes *taint) {
    shape s = shape_of(in);
    const operand *c = source(in, 2);
    line_taint sides[2] = {survey(w, in, 0, a), survey(w, in, 1, b)};
    for (unsigned index = 0; index < in->operands[0].count; index++) {
        const uint32_t *old = is_vector(c) ? vector_of(w, c->reg + index) : zero_lanes;
        const uint32_t *old_taint = is_vector(c) ? taint_of(w, c->reg + index) : zero_lanes;
        for (unsigned first = 0; first < LANES; first += s.tile) {
            unsigned row = row_of(s, index, first);
            uint32_t reached = tainted_columns(s, sides, a, b, row);
            uint32_t known_nan = sides[0].known_nan & BIT(row) ? ~0U : sides[1].known_nan;
            for (unsigned column = 0, lane = first; column < s.tile; column++, lane++) {
                bool tainted = old_taint[lane] || (reached >> column & 1 && !is_nan(float_of(old[lane])));
                taint[index][lane] = tainted && !(known_nan >> column & 1) ? ~0U : 0;
            }
        }
    }
}

static void run_mfma(wave *w, const instruction *in) {
    const operand *result = &in->operands[0], *c = source(in, 2);
    _Alignas(64) lanes accumulators[16], taint[16];
    factor a, b;
    if (exec_mask(w) != ALL_LANES)
        fault_unconfirmed(
            w, "an MFMA in a divergent branch, where it reads lanes that the compiler takes for dead");
    decode(w, in, 0, &a);
    decode(w, in, 1, &b);
    if (is_vector(c))
        memcpy(accumulators, vector_of(w, c->reg), result->count * sizeof(lanes));
    else
        for (unsigned i = 0; i < result->count; i++)
            EACH_LANE(lane) {
                accumulators[i][lane] = (uint32_t)c->value;
            }
    accumulate(shape_of(in), &a, &b, accumulators, result->count);
    if (w->source_origin)
        find_taint(w, in, &a, &b, taint);
    for (unsigned i = 0; i < result->count; i++)
        write_vector(w, result->reg + i, ALL_LANES, accumulators[i], w->source_origin ? taint[i] : NULL,
                     w->source_origin);
    hold_source(w, c, wait_to_overwrite_accumulator(in->mfma_passes));
    w->progress.mfmas++;
    w->machine->counts.mfma_cycles += 4 * in->mfma_passes;
}

static bool prepare_mfma(instruction *in) {
    shape s = shape_of(in);
    for (int side = 0; side < 2; side++) {
        format type = format_of(in, side);
        if (type == FP6 || type == BF6 ||
            source(in, side)->count * 32U * LANES != s.tile * s.depth * bits_per_element(type))
            return false;
    }
    in->mfma_passes = mfma_passes(s.tile, source(in, 0)->count, source(in, 1)->count);
    return is_vector(source(in, 2)) || source(in, 2)->count == 0;
}

static const family fixed = {run_mfma, prepare_mfma, SIM_MFMA, 0};
static const family chosen = {run_mfma, prepare_mfma, SIM_MFMA,
                              BIT(MOD_CBSZ) | BIT(MOD_BLGP) | BIT(MOD_OP_SEL) | BIT(MOD_OP_SEL_HI)};

#define BOTH_TILES(name, depth_16, depth_32, a, b)                                                           \
    ROW("v_mfma_f32_16x16x" #depth_16 "_" name, "x=xxf", fixed, SHAPE(16, depth_16, a, b)),                  \
        ROW("v_mfma_f32_32x32x" #depth_32 "_" name, "x=xxf", fixed, SHAPE(32, depth_32, a, b))

const opcode matrix_opcodes[] = {
    ROW("v_mfma_scale_f32_16x16x128_f8f6f4", "x=xxfuu", chosen, SHAPE(16, 128, CHOSEN, CHOSEN)),
    ROW("v_mfma_scale_f32_32x32x64_f8f6f4", "x=xxfuu", chosen, SHAPE(32, 64, CHOSEN, CHOSEN)),
    ROW("v_mfma_f32_16x16x128_f8f6f4", "x=xxf", chosen, SHAPE(16, 128, CHOSEN, CHOSEN)),
    ROW("v_mfma_f32_32x32x64_f8f6f4", "x=xxf", chosen, SHAPE(32, 64, CHOSEN, CHOSEN)),
    BOTH_TILES("bf16", 32, 16, BF16, BF16),
    BOTH_TILES("bf16", 16, 8, BF16, BF16),
    BOTH_TILES("f16", 32, 16, F16, F16),
    BOTH_TILES("f16", 16, 8, F16, F16),
    BOTH_TILES("fp8_fp8", 32, 16, FP8, FP8),
    BOTH_TILES("fp8_bf8", 32, 16, FP8, BF8),
    BOTH_TILES("bf8_fp8", 32, 16, BF8, FP8),
    BOTH_TILES("bf8_bf8", 32, 16, BF8, BF8),
    {0},
};
