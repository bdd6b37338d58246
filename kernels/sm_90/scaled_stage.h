/* A stage of the `scaled` family's ring in shared memory, and how one warp fills it.
 *
 * A stage holds one step of k: 128 bytes of MMA_TYPE from each of a tile's rows of A and B, in wgmma's
 * swizzle, and their scales as fp32. So only this file knows how the operands are stored. Rows past an
 * operand's last are left as they were: what they hold reaches no stored result. */
#ifndef SM_90_SCALED_STAGE_H
#define SM_90_SCALED_STAGE_H

#include "scaled_instructions.h"

#include "../scaled.h"

constexpr unsigned WARP = 32, WGMMA_ROWS = 64, ROW_BYTES = 128, CHUNK_BYTES = 16;
constexpr unsigned STEP_K = ROW_BYTES * 8 / BITS<MMA_TYPE>;
constexpr unsigned RUN_K = 32; /* K and every group are whole runs */

constexpr unsigned STAGE_B_BYTES = (TILE_N < WGMMA_ROWS ? WGMMA_ROWS : TILE_N) * ROW_BYTES;
constexpr unsigned STAGE_VALUE_BYTES = STAGE_B_BYTES + TILE_M * ROW_BYTES;
constexpr unsigned STAGE_SCALE_BYTES = 4 * (TILE_M + TILE_N);

/* Copies are asynchronous; whatever must be converted goes through registers. */
constexpr bool COPIES_A = A_TYPE == MMA_TYPE, COPIES_B = B_TYPE == MMA_TYPE && !FOLDS_SCALES;
constexpr bool CONVERTS = !COPIES_A || !COPIES_B;
static_assert(CONVERTS || (A_SCALE | B_SCALE) == TYPE_FP32, "narrow scales come with a narrow operand");

/* Addresses in shared memory. */
struct stage {
    unsigned a, b, a_scales, b_scales, full, empty;
};

/* An operand from a tile's first row on. `rows` counts those that are in both. */
struct operand {
    const unsigned char *values, *scales;
    unsigned stride, scale_row_stride, scale_group_stride;
    unsigned rows;
};

DEVICE unsigned lane_index() {
    return thread_index() % WARP;
}

/* wgmma gives a lane rows r and r + 8 of each 16. B's rows are DEALT so that those two are neighbouring
 * columns of C. */
template <bool DEALT> DEVICE unsigned chunk_address(unsigned base, unsigned row, unsigned chunk) {
    unsigned place = DEALT ? (row & ~15) | (row & 1) << 3 | (row & 15) >> 1 : row;
    return base + place * ROW_BYTES + (chunk ^ place % 8) * CHUNK_BYTES;
}

template <unsigned ROWS, bool DEALT>
DEVICE void copy_values(unsigned to, const operand &from, unsigned first_k, unsigned end_k) {
    constexpr unsigned CHUNKS = ROW_BYTES / CHUNK_BYTES, PASS_ROWS = WARP / CHUNKS;
    constexpr unsigned BAND = ROWS < 32 ? ROWS : 32;
    unsigned chunk = lane_index() % CHUNKS, lane_row = lane_index() / CHUNKS;
    unsigned k = first_k + chunk * (STEP_K / CHUNKS), bytes = k < end_k ? CHUNK_BYTES : 0;
    const unsigned char *source =
        from.values + (lane_row * from.stride + (bytes ? k * BITS<MMA_TYPE> / 8 : 0));
#pragma unroll 1
    for (int left = from.rows - lane_row; left > 0; left -= BAND, to += BAND * ROW_BYTES) {
#pragma unroll
        for (int row = 0; row < (int)BAND; row += PASS_ROWS, source += PASS_ROWS * from.stride) {
            if (row < left)
                copy_chunk_async(chunk_address<DEALT>(to, lane_row + row, chunk), source, bytes);
        }
    }
}

/* Four 4-bit codes, looked up in a table of 16 bytes. */
DEVICE unsigned look_up(unsigned long long first_half, unsigned long long second_half, unsigned codes) {
    unsigned first = permute_bytes(unsigned(first_half), unsigned(first_half >> 32), codes & 0x7777);
    unsigned second = permute_bytes(unsigned(second_half), unsigned(second_half >> 32), codes & 0x7777);
    return permute_bytes(first, second, (codes >> 1 & 0x4444) | 0x3210);
}

/* Values 4 i to 4 i + 3 of a run, a byte each. FP4 becomes bf8, which holds it exactly. */
template <unsigned TYPE> DEVICE unsigned four_bytes(const unsigned *run, unsigned i) {
    if constexpr (TYPE == TYPE_INT4)
        return permute_bytes(look_up(INT4_NEGATIVE, INT4_POSITIVE, run[i / 2] >> i % 2 * 16), 0, 0x2301);
    else if constexpr (TYPE == TYPE_FP4)
        return look_up(0x464442403E3C3800, 0xC6C4C2C0BEBCB880, run[i / 2] >> i % 2 * 16);
    else
        return run[i];
}

/* Word i of a run in MMA_TYPE. `scale` is a pair of bf16 values, for the formats that fold it in. */
template <unsigned TYPE> DEVICE unsigned widened_word(const unsigned *run, unsigned i, unsigned scale) {
    if constexpr (MMA_TYPE != TYPE_BF16) {
        return four_bytes<TYPE>(run, i);
    } else if constexpr (TYPE == TYPE_BF16) {
        return mul_bf16x2(run[i], scale);
    } else {
        unsigned bytes = four_bytes<TYPE>(run, i / 2) >> i % 2 * 16;
        return mul_bf16x2(pack_bf16x2(bf8_to_fp32(bytes), bf8_to_fp32(bytes >> 8)), scale);
    }
}

template <unsigned TYPE> struct run {
    static constexpr unsigned CHUNKS = RUN_K * BITS<TYPE> / 8 / CHUNK_BYTES;
    unsigned words[4 * CHUNKS], scale;
};

/* Zero bytes from `end_k` on. Those are -8 in int4, but then meet the other operand's true zeros. */
template <unsigned TYPE>
DEVICE run<TYPE> load_run(const operand &from, unsigned row, unsigned k, unsigned end_k) {
    run<TYPE> narrow = {};
    if (row < from.rows && k < end_k) {
#pragma unroll
        for (unsigned i = 0; i < narrow.CHUNKS; i++)
            load_global<4>(&narrow.words[4 * i],
                           from.values + (row * from.stride + k / 8 * BITS<TYPE>)+i * CHUNK_BYTES);
        if constexpr (FOLDS_SCALES)
            narrow.scale = load_global_byte(
                from.scales + (row * from.scale_row_stride + k / GROUP_K * from.scale_group_stride));
    }
    return narrow;
}

template <bool DEALT, unsigned TYPE>
DEVICE void store_widened(unsigned to, unsigned row, unsigned run_index, const run<TYPE> &narrow) {
    constexpr unsigned CHUNKS = run<MMA_TYPE>::CHUNKS;
    unsigned scale = spread_half(e8m0_to_fp32_bits(narrow.scale), true);
#pragma unroll
    for (unsigned chunk = 0; chunk < CHUNKS; chunk++) {
        unsigned wide[4];
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
            wide[i] = widened_word<TYPE>(narrow.words, 4 * chunk + i, scale);
        store_shared_x4(chunk_address<DEALT>(to, row, run_index * CHUNKS + chunk), wide);
    }
}

/* Each lane takes whole runs, and has a batch of them in flight. */
template <unsigned TYPE, unsigned ROWS, bool DEALT>
DEVICE void convert_values(unsigned to, const operand &from, unsigned first_k, unsigned end_k) {
    constexpr unsigned RUNS = STEP_K / RUN_K, PASS_ROWS = WARP / RUNS, MOST = 8 / run<TYPE>::CHUNKS;
    constexpr unsigned BATCH = ROWS / PASS_ROWS < MOST ? ROWS / PASS_ROWS : MOST;
    unsigned run_index = lane_index() % RUNS;
#pragma unroll 1
    for (unsigned row = lane_index() / RUNS; row < from.rows; row += BATCH * PASS_ROWS) {
        run<TYPE> batch[BATCH];
#pragma unroll
        for (unsigned pass = 0; pass < BATCH; pass++)
            batch[pass] = load_run<TYPE>(from, row + pass * PASS_ROWS, first_k + run_index * RUN_K, end_k);
#pragma unroll
        for (unsigned pass = 0; pass < BATCH; pass++)
            store_widened<DEALT>(to, row + pass * PASS_ROWS, run_index, batch[pass]);
    }
}

template <unsigned TYPE, unsigned ROWS, unsigned ROWS_A_GROUP>
DEVICE void fill_scales(unsigned to, const operand &from, unsigned step) {
#pragma unroll
    for (unsigned first = 0; first * ROWS_A_GROUP < ROWS; first += WARP) {
        unsigned group = first + lane_index();
        if (group * ROWS_A_GROUP >= from.rows)
            continue;
        const unsigned char *scale =
            from.scales + (group * from.scale_row_stride + step * from.scale_group_stride);
        if constexpr (TYPE == TYPE_FP32)
            copy_word_async(to + 4 * group, scale);
        else if constexpr (TYPE == TYPE_FP8)
            store_shared(to + 4 * group, bits_of_float(fp8_to_fp32(load_global_byte(scale))));
        else
            store_shared(to + 4 * group, bits_of_float(bf8_to_fp32(load_global_byte(scale))));
    }
}

DEVICE void fill_stage(const stage &to, const operand &a, const operand &b, unsigned step, unsigned k) {
    if constexpr (COPIES_B)
        copy_values<TILE_N, true>(to.b, b, step * STEP_K, k);
    if constexpr (COPIES_A)
        copy_values<TILE_M, false>(to.a, a, step * STEP_K, k);
    else
        convert_values<A_TYPE, TILE_M, false>(to.a, a, step * STEP_K, k);
    if constexpr (!COPIES_B)
        convert_values<B_TYPE, TILE_N, true>(to.b, b, step * STEP_K, k);
    if constexpr (SCALES_ROWS)
        fill_scales<A_SCALE, TILE_M, 1>(to.a_scales, a, step);
    if constexpr (SCALES_COLUMNS)
        fill_scales<B_SCALE, TILE_N, GROUP_ROWS>(to.b_scales, b, step);
    sync_warp();
}

constexpr unsigned FULL_ARRIVALS = CONVERTS ? 2 * WARP : WARP;

DEVICE void hand_over(const stage &to) {
    barrier_arrive_after_copies(to.full);
    if constexpr (CONVERTS) {
        publish_to_async_proxy();
        barrier_arrive(to.full);
    }
}

#endif
