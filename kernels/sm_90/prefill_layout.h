/* How a workgroup of prefill.h divides its tile, its threads and its shared memory. */
#ifndef SM_90_PREFILL_LAYOUT_H
#define SM_90_PREFILL_LAYOUT_H

#include "block_weights.h"
#include "patch.h"
#include "ring.h"

/* W4A8 is multiplied on the FP8 tensor cores, under one scale for each row of A. Any other A is multiplied in
 * bf16, and so is MXFP8 that the caller has rounded, whose values must stay as they are. */
constexpr bool IN_FP8 = A_ROUNDS_TO == TYPE_FP8;

/* A stage of the ring holds a run of 128 k. A slab is TILE_M swizzled rows of 128 bytes. */
constexpr unsigned RUN_K = 128, RUN_BLOCKS = RUN_K / 32, RUN_SLABS = IN_FP8 ? 1 : 2;
constexpr unsigned SLAB_BYTES = TILE_M * 128, A_RUN_BYTES = RUN_SLABS * SLAB_BYTES;

/* In FP8 the totals are a row's sums over 2^7 times its scale. That is near the row's largest value, so they
 * are in range wherever the weights are. */
constexpr float ROW_SCALE_FACTOR = 0x1p7F;

/* A panel is the 64 rows of weights that one wgmma takes. A run has 1024 bytes of codes for each 16 rows, and
 * a piece of packed scales, of which it uses half, for each 32. */
constexpr unsigned PANEL_N = 64, PANEL_CODE_BYTES = 4 * 1024, PANEL_SCALE_BYTES = 2 * 256;

/* Each warpgroup stores its sums through two buffers of a strip: so many rows of one panel. */
constexpr unsigned STRIP_ROWS = TILE_M % 32 ? 16 : 32, STRIP_BYTES = STRIP_ROWS * 128;
constexpr unsigned STRIP_SUMS = STRIP_ROWS / 2;             /* in a lane */
constexpr unsigned STRIP_PART_BYTES = 128 * 4 * STRIP_SUMS; /* a workgroup's sums, in fp32 */

constexpr unsigned LOADER_THREADS = 128;

/* The numbers of the workgroup's named barriers. The last two have one for each warpgroup. */
constexpr unsigned EVERYONE = 0, LOADERS = 1, STRIP_STORED = 2, TURN = 6;

/* Gathers the definitions that prefill_plan.lua makes for one product, whose names start with PREFIX. */
#define PREFILL_PARAMETERS(name, PREFIX)                                                                     \
    struct name {                                                                                            \
        static constexpr unsigned tile_n = PREFIX##TILE_N, groups = PREFIX##WARPGROUPS,                      \
                                  split = PREFIX##SPLIT, stages = PREFIX##STAGES,                            \
                                  consumer_registers = PREFIX##CONSUMER_REGISTERS,                           \
                                  loader_registers = PREFIX##LOADER_REGISTERS,                               \
                                  sum_registers = PREFIX##SUM_REGISTERS,                                     \
                                  shared_bytes = PREFIX##SHARED_BYTES;                                       \
    }

/* Addresses in shared memory. */
struct stage {
    unsigned a, codes, scales, full, empty;
};

template <class P> struct prefill_layout : P {
    static constexpr unsigned panels = P::tile_n / PANEL_N, own_panels = panels / P::groups;
    static constexpr unsigned all_strips = TILE_M / STRIP_ROWS * panels, own_strips = all_strips / P::groups;
    static constexpr unsigned inbox_slots = P::split > 1 ? (all_strips + P::split - 1) / P::split : 0;
    static constexpr unsigned consumers = 128 * P::groups, threads = consumers + LOADER_THREADS;

    /* It carries shared_base(), which ptxas would otherwise read from a slow register in every run. */
    struct cursor : ring_cursor<P::stages, true> {
        unsigned base;
    };

    /* Offsets in shared memory: the stages' A, each warpgroup's strips and its copy of the rows' scales, the
     * stages' weights, and their barriers. */
    static constexpr unsigned strips = P::stages * A_RUN_BYTES,
                              row_scales = strips + P::groups * 2 * STRIP_BYTES;
    static constexpr unsigned weights = row_scales + (IN_FP8 ? (P::groups * TILE_M + 31) / 32 * 128 : 0);
    static constexpr unsigned weight_bytes = panels * (PANEL_CODE_BYTES + PANEL_SCALE_BYTES);
    static constexpr unsigned barriers = weights + P::stages * weight_bytes,
                              inbox_barriers = barriers + P::stages * 16;
    static constexpr unsigned end = inbox_barriers + 8 * inbox_slots;
    static_assert(end == P::shared_bytes, "prefill_plan.lua lays shared memory out otherwise");

    /* prefill_split.h's inbox takes the place of the stages' A or of their weights, whichever is larger. */
    static constexpr unsigned inbox = A_RUN_BYTES > weight_bytes ? 0 : weights;
    static_assert(inbox + inbox_slots * (P::split - 1) * STRIP_PART_BYTES <= (inbox ? barriers : strips),
                  "the inbox must fit");

    DEVICE stage stage_at(const cursor &at) {
        unsigned codes = at.base + weights + at.slot * weight_bytes, full = at.base + barriers + 16 * at.slot;
        return {at.base + at.slot * A_RUN_BYTES, codes, codes + panels * PANEL_CODE_BYTES, full, full + 8};
    }

    /* wgmma's description of a stage's A. */
    DEVICE unsigned long long rows_at(const cursor &at) {
        return swizzled_rows(at.base) + at.slot * (A_RUN_BYTES / 16);
    }
};

#endif
