/* An expert layer for few tokens (window.h), on decode.h's loop. The first launch computes h. Then either a
 * second computes each slot's result and a third combines them, or one FUSED launch does both. */
#include "decode.h"
#include "expert_tile.h"
#include "window.h"

LAYER_KERNEL(, WAVES *WAVE) {
    with_own_tile(args, [&](const WindowRows &rows) INLINE {
        decode_tile<TILE_N, WAVES, WAVE_K>(GateUpTile<TILE_N, WindowRows>(args, rows));
    });
}

typedef DownTile<DOWN_TILE_N, WindowRows> Down;

#if FUSED
/* A workgroup has some columns of y for a whole window, and so goes through all of its experts. Teams of
 * DOWN_SPLIT waves take the tiles in turn. Each wave leaves its sums in LDS, where they are then combined. */
constexpr u32 COLUMN_QUADS = DOWN_TILE_N / 4;
static_assert(WINDOW * COLUMN_QUADS <= DOWN_WAVES * WAVE, "each quad of y needs a thread");

typedef f32x4 SlotSums[WINDOW_SLOTS][COLUMN_QUADS];

struct SlotSumsOutput {
    SlotSums &sums;
    ListedSlots slots;

    template <int COUNT> METHOD void write(u32 row, const u32 (&)[COUNT], const f32x4 (&quads)[COUNT]) const {
        if (slots[row] < slots.count) {
            UNROLL for (int i = 0; i < COUNT; i++) sums[slots[row]][quad_column(i) / 4] = quads[i];
        }
    }
};

DEVICE void multiply_part(const Layer &args, const WindowRows &rows, u32 part, SlotSums &sums) {
    typedef DecodeLoop<DOWN_TILE_N, DOWN_SPLIT, DOWN_WAVE_K> Loop;
    Down tile(args, rows);
    tile.biases = part == 0 ? tile.biases : nullptr;
    Epilogue<Loop::QUADS> epilogue(tile,
                                   [&](int quad) INLINE { return tile.first_column + quad_column(quad); });
    Loop loop;
    loop.run(tile, part);
    epilogue.finish(SlotSumsOutput{sums, rows.slots}, lane_row(), loop.sums[0]);
}

struct SlotWeight {
    float weight;
    u32 expert;
};

/* A thread finishes one quad of y. */
DEVICE void combine_quad(const Layer &args, const Window &window, const SlotWeight *weights,
                         const SlotSums (&sums)[DOWN_SPLIT]) {
    u32 token = thread_index() / COLUMN_QUADS, quad = thread_index() % COLUMN_QUADS;
    if (token >= window.tokens.count)
        return;
    f32x4 total = {};
    NO_UNROLL for (u32 j = 0; j < args.top_k; j++) {
        u32 slot = token * args.top_k + j;
        f32x4 result = sums[0][slot][quad];
        UNROLL for (u32 part = 1; part < DOWN_SPLIT; part++) result += sums[part][slot][quad];
        SlotWeight chosen = weights[slot];
        f32x4 added;
        UNROLL for (int i = 0; i < 4; i++) added[i] = __builtin_fmaf(chosen.weight, result[i], total[i]);
        pin(added); /* or clang branches around each element */
        total = chosen.expert == NO_EXPERT ? total : added;
    }
    MatrixOutput<> y(args.y, args.y_stride, TYPE_BF16, window.tokens, args.hidden, true);
    y.write(token, {group_x() * DOWN_TILE_N + quad * 4}, {total});
}

LAYER_KERNEL(_down, DOWN_WAVES *WAVE) {
    SHARED SlotSums sums[DOWN_SPLIT];
    SHARED SlotWeight weights[WINDOW_SLOTS];
    Window window(args, group_y());
    buffer given = make_buffer(args.weights + window.slots.first, window.slots.count * sizeof(float));
    float weight = load<float>(given, thread_index() * sizeof(float));
    u32 wave = wave_index(), part = wave % DOWN_SPLIT;
    NO_UNROLL for (u32 slot = wave / DOWN_SPLIT; slot < window.slots.count; slot += DOWN_WAVES / DOWN_SPLIT) {
        window.with_tile_at(slot, [&](const WindowRows &rows)
                                      INLINE { multiply_part(args, rows, part, sums[part]); });
    }
    if (wave < Window::ROUNDS)
        weights[thread_index()] = {weight, window.round(wave)};
    barrier();
    combine_quad(args, window, weights, sums);
}
#else
#include "combine.h"

LAYER_KERNEL(_down, DOWN_WAVES *WAVE) {
    with_own_tile(args, [&](const WindowRows &rows)
                            INLINE { decode_tile<DOWN_TILE_N, DOWN_SPLIT, DOWN_WAVE_K>(Down(args, rows)); });
}
#endif
