/* An expert layer's last launch: each token's results, weighted and added in the order of its slots. A wave
 * takes 512 columns of one token. */
#ifndef GFX950_COMBINE_H
#define GFX950_COMBINE_H

#include "epilogue.h"
#include "routing.h"

LAYER_KERNEL(_combine, WAVE) {
    constexpr u32 IN_FLIGHT = 8, NO_ROW = -1;
    static_assert(MOST_TOP_K % IN_FLIGHT == 0, "the last batch must stay within the lanes that have a slot");
    Workspace workspace(args);
    u32 token = group_y(), first = token * args.top_k, end = first + args.top_k, row_bytes = args.hidden * 2;
    u32 offset = (group_x() * WAVE + thread_index()) * PIECE_BYTES;

    /* Lane j has slot j. One without an expert adds 0 times 0, whatever its weight and its row hold. */
    u32 slot = first + thread_index(), experts[1];
    u32 weight = load<u32>(make_buffer(args.weights, end * sizeof(float)), slot * sizeof(float));
    u32 row =
        SORTS ? load<u32>(make_buffer(workspace.slot_rows, end * sizeof(u32)), slot * sizeof(u32)) : slot;
    read_experts(args, first, end, experts);
    weight = experts[0] == NO_EXPERT ? 0 : weight;
    row = experts[0] == NO_EXPERT ? NO_ROW : row;

    float sums[8] = {};
    NO_UNROLL for (u32 batch = 0; batch < args.top_k; batch += IN_FLIGHT) {
        u32x4 pieces[IN_FLIGHT];
        UNROLL for (u32 i = 0; i < IN_FLIGHT; i++) {
            u32 own = from_lane(row, batch + i);
            bool present = own != NO_ROW;
            buffer result =
                row_buffer(workspace.results, row_bytes, present ? own : 0, 1, present ? row_bytes : 0);
            pieces[i] = load<u32x4, STREAMING>(result, offset);
        }
        UNROLL for (u32 i = 0; i < IN_FLIGHT; i++) {
            float factor = bits_as<float>(from_lane(weight, batch + i));
            UNROLL for (u32 j = 0; j < 8; j++) {
                u32 pair = pieces[i][j / 2];
                sums[j] =
                    __builtin_fmaf(factor, bits_as<float>(j % 2 ? pair & 0xFFFF0000 : pair << 16), sums[j]);
            }
        }
    }
    u32x4 piece;
    UNROLL for (u32 i = 0; i < 4; i++) piece[i] = pack_bf16(sums[2 * i], sums[2 * i + 1]);
    store(row_buffer(args.y, args.y_stride, token, 1, row_bytes), offset, piece);
}

#endif
