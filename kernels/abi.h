/* What the library and every kernel agree on. Device code includes this, so it includes nothing. */
#ifndef MXFP4_ABI_H
#define MXFP4_ABI_H

/* mxfp4_type's values, for the preprocessor. */
#define TYPE_NONE 0
#define TYPE_BF16 1
#define TYPE_FP16 2
#define TYPE_FP32 3
#define TYPE_FP4 4
#define TYPE_FP8 5
#define TYPE_BF8 6
#define TYPE_INT4 7
#define TYPE_E8M0 8

/* An operation is its operand formats, in one integer; a kernel is compiled with -DOPERATION=. A's groups
 * have one row, and both operands share group_k. */
#define OP(a_type, a_scale, b_type, b_scale, b_rows_log2, group_k_log2)                                      \
    ((a_type) | (a_scale) << 4 | (b_type) << 8 | (b_scale) << 12 | (b_rows_log2) << 16 | (group_k_log2) << 20)
#define OP_PACKED (1 << 24)        /* B and its scales are in the packed layout */
#define OP_QUANTIZES (1 << 25)     /* A is rounded to MXFP4 on the fly */
#define OP_QUANTIZES_FP8 (1 << 26) /* likewise, to MXFP8 */

#define OP_A_TYPE(op) ((op) & 15)
#define OP_A_SCALE(op) ((op) >> 4 & 15)
#define OP_B_TYPE(op) ((op) >> 8 & 15)
#define OP_B_SCALE(op) ((op) >> 12 & 15)
#define OP_B_GROUP_ROWS(op) (1 << ((op) >> 16 & 15))
#define OP_GROUP_K(op) (1 << ((op) >> 20 & 15))
#define OP_A_ROUNDS_TO(op) ((op) & OP_QUANTIZES ? TYPE_FP4 : (op) & OP_QUANTIZES_FP8 ? TYPE_FP8 : TYPE_NONE)

#define OP_W4A16 (OP(TYPE_BF16, TYPE_NONE, TYPE_FP4, TYPE_E8M0, 0, 5) | OP_PACKED)
#define OP_W4A4 (OP_W4A16 | OP_QUANTIZES)
#define OP_W4A4_PREQUANT (OP(TYPE_FP4, TYPE_E8M0, TYPE_FP4, TYPE_E8M0, 0, 5) | OP_PACKED)
#define OP_W4A8 (OP_W4A16 | OP_QUANTIZES_FP8)
#define OP_W4A8_PREQUANT (OP(TYPE_FP8, TYPE_E8M0, TYPE_FP4, TYPE_E8M0, 0, 5) | OP_PACKED)

/* mxfp4_kernel_args.options */
#define OPTIONS(rounding, c_type, bias_type) ((rounding) | (c_type) << 8 | (bias_type) << 12)
#define OPTION_ROUNDING(options) ((options) & 0xFF) /* the scale rule's r: see docs/numerics.md */
#define OPTION_C_TYPE(options) ((options) >> 8 & 15)
#define OPTION_BIAS_TYPE(options) ((options) >> 12 & 15) /* TYPE_NONE without a bias */
#define OPTION_PACKED_A_SCALES (1 << 16)
#define OPTION_OVERLAPS (1 << 17)     /* the call may start before the stream's previous kernel ends */
#define OPTION_A_SCALES_128 (1 << 18) /* an MXFP8 A has a scale for each 128 k: block b's is at b / 4 */

/* The library cuts a taller A into slabs of this many rows. */
#define MAX_LAUNCH_ROWS 32768

/* Every launch takes this, by value. Strides are in bytes and at most 2^23, so an offset within 256 rows
 * fits 31 bits; the offset of a tile's first row does not. N and K are at most 2^22, and a plain scale
 * array spans less than 2^31 bytes. The first 14 dwords are those that gfx950 can preload. */
typedef struct mxfp4_kernel_args {
    const unsigned char *a, *b, *b_scale;
    unsigned char *c;
    unsigned m, n, k;
    unsigned a_stride, c_stride;
    unsigned options;
    unsigned char *workspace;
    const unsigned char *a_scale, *bias;
    unsigned a_scale_row_stride, a_scale_group_stride;
    unsigned b_scale_row_stride, b_scale_group_stride;
    unsigned b_stride;
    unsigned reserved;
} mxfp4_kernel_args;

/* A configuration is compiled with -DKERNEL_NAME=; ENTRY() and ENTRY(_reduce) name its entry points. */
#define ENTRY_JOIN(name, suffix) name##suffix
#define ENTRY_EXPAND(name, suffix) ENTRY_JOIN(name, suffix)
#define ENTRY(suffix) ENTRY_EXPAND(KERNEL_NAME, suffix)

#endif
