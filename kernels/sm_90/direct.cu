/* For small products, whose time is one trip to memory: a single launch, and operands that go straight to
 * registers.
 *
 * Each of the tile's WARPS x SPLIT warps takes every so-manyth step of K, for the whole tile, so nothing is
 * quantised or dequantised twice in a tile. In a step a lane holds WORDS words of a row, and DEPTH steps are
 * in flight. Weights are the tensor cores' wide operand. The warps meet only to add up their sums. */
#include "activations.h"
#include "output.h"
#include "previous_call.h"

constexpr int WEIGHT_GROUPS = TILE_N / 16, TOKEN_GROUPS = TILE_M / 8;
/* A word of scales serves two groups of weights, if the tile starts at the first of them. */
constexpr int GROUPS_A_WORD = TILE_N % 32 ? 1 : 2, SCALE_GROUPS = WEIGHT_GROUPS / GROUPS_A_WORD;
constexpr int STEP_K = 32 * WORDS, PARTS = WARPS * SPLIT;

/* Around a loop ptxas waits for all loads at once. Without one, A is quantised ahead of the weights. */
#if FIXED_SHAPE
constexpr bool ONE_PASS = FIXED_K <= DEPTH * PARTS * STEP_K;
#else
constexpr bool ONE_PASS = false;
#endif

using output = tile_output<TILE_M, TILE_N, SPLIT, WARPS, 32 * WARPS>;
static_assert(output::END + 8 == SHARED_BYTES, "direct.lua lays shared memory out otherwise");

/* The last index but one of the weights' arrays is for rows g and g + 8. */
struct step_operands {
    unsigned codes[WEIGHT_GROUPS][2][WORDS];
    unsigned scales[SCALE_GROUPS][2][1];
    a_pieces<WORDS, TOKEN_GROUPS> a;
};

DEVICE unsigned lane_word(unsigned step) {
    return (step * 4 + thread_index() % 4) * WORDS;
}

/* A comes first, since it is in L2, and can be quantised while the weights are on their way. */
DEVICE void load_step(step_operands &to, const mxfp4_kernel_args &args, const dense_tile &tile,
                      unsigned step) {
    unsigned g = thread_index() % 32 / 4, word = lane_word(step), block = word / 4, blocks = args.k / 32;
    bool inside = (ONE_PASS && args.k == DEPTH * PARTS * STEP_K) || block < blocks;
    UNROLL for (int group = 0; group < TOKEN_GROUPS; group++)
        load_piece(to.a, group, args, row_of_a(args, tile, 8 * group + g), word, inside);
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
        unsigned long long rows = row_of_b(args, tile, 16 * group) / 16;
        const unsigned char *from = args.b + rows * (blocks * 256) + (block * 256 + g * 16 + word % 4 * 4);
        UNROLL for (int half = 0; half < 2; half++)
            load_global_or_zero<WORDS>(to.codes[group][half], from + 128 * half, inside);
    }
    UNROLL for (int group = 0; group < SCALE_GROUPS; group++) {
        const unsigned char *from =
            args.b_scale + packed_scale_rows(row_of_b(args, tile, 16 * GROUPS_A_WORD * group), blocks) +
            (packed_scale_in_rows(g, block) & ~3U);
        UNROLL for (int half = 0; half < 2; half++)
            load_global_or_zero<1>(to.scales[group][half], from + 32 * half, inside);
    }
}

/* `bytes` holds the scale bytes of rows g and g + 8. */
template <bool LARGE>
DEVICE void multiply_group(float *sums, const unsigned (*codes)[WORDS], unsigned bytes,
                           const unsigned (*tokens)[4 * WORDS]) {
    unsigned weights[2][4 * WORDS], scales = LARGE ? true_scales(bytes) : folded_scales(bytes);
    UNROLL for (int half = 0; half < 2; half++) {
        UNROLL for (int word = 0; word < WORDS; word++)
            unpack_codes(weights[half] + 4 * word, codes[half][word]);
        if (LARGE)
            multiply_pairs<4 * WORDS>(weights[half], UNPACKED_TO_VALUE);
        multiply_pairs<4 * WORDS>(weights[half], spread_half(scales, half));
    }
    UNROLL for (int i = 0; i < 4 * WORDS; i += 2) {
        unsigned fragment[4] = {weights[0][i], weights[1][i], weights[0][i + 1], weights[1][i + 1]};
        UNROLL for (int j = 0; j < TOKEN_GROUPS; j++) mma_bf16(sums + 4 * j, fragment, tokens[j] + i);
    }
}

DEVICE void multiply_step(float (*sums)[4 * TOKEN_GROUPS], step_operands &from, unsigned options,
                          unsigned first_column, unsigned step) {
    unsigned tokens[TOKEN_GROUPS][4 * WORDS], bytes[WEIGHT_GROUPS], all = 0;
    make_operands(tokens, from.a, options);
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
        unsigned byte = packed_scale_in_rows(first_column + 16 * group, lane_word(step) / 4) % 4;
        const auto &words = from.scales[group / GROUPS_A_WORD];
        bytes[group] = permute_bytes(words[0][0], words[1][0], byte * 0x0101 + 0x0400) & twice(0xFF);
        all |= bytes[group];
    }
    if (RARELY(any_lane(all & LARGE_SCALE_BITS))) {
        UNROLL for (int i = 0; i < WEIGHT_GROUPS; i++)
            multiply_group<true>(sums[i], from.codes[i], bytes[i], tokens);
    } else {
        UNROLL for (int i = 0; i < WEIGHT_GROUPS; i++)
            multiply_group<false>(sums[i], from.codes[i], bytes[i], tokens);
    }
}

KERNEL(, 32 * WARPS, 1, SPLIT, mxfp4_kernel_args) {
    dense_tile tile = locate_tile<TILE_M, TILE_N, SPLIT>(args);
    ASSUME(thread_index() < 32 * WARPS);
    unsigned rank = tile.rank, warp = ONE_PASS ? thread_index() / 32 : warp_index();
    unsigned step = rank * WARPS + warp, steps = divide_up(args.k, STEP_K);
    follow_previous_call(args, [&] {
        ROLLED for (unsigned group = warp; group < WEIGHT_GROUPS && rank == 0; group += WARPS)
            prefetch_weights(args, tile, 16 * group, 0, 32);
    });
    step_operands operands[DEPTH];
    UNROLL for (int i = 0; i < DEPTH; i++) load_step(operands[i], args, tile, step + i * PARTS);

    unsigned barrier = shared_base() + output::END;
    if (SPLIT > 1) {
        if (warp == 0)
            output::expect_sums(barrier, rank);
        sync_warp();
        cluster_arrive();
    }

    auto share = output::share_out(args, tile);
    float sums[WEIGHT_GROUPS][4 * TOKEN_GROUPS] = {};
    unsigned places[WEIGHT_GROUPS];
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
        places[group] = output::place_of(rank, warp, 16 * group);
        pin(places[group]);
    }
    UNROLL for (int i = 0; i < DEPTH && ONE_PASS; i++)
        multiply_step(sums, operands[i], args.options, tile.first_column, step + i * PARTS);
    ROLLED while (!ONE_PASS && step < steps) {
        UNROLL for (int i = 0; i < DEPTH && step < steps; i++, step += PARTS) {
            multiply_step(sums, operands[i], args.options, tile.first_column, step);
            if (step + DEPTH * PARTS < steps)
                load_step(operands[i], args, tile, step + DEPTH * PARTS);
        }
    }

    if (SPLIT > 1)
        cluster_wait();
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++)
        output::deliver(places[group], output::owner_of(16 * group), rank, barrier, sums[group]);
    output::wait_for_sums(barrier);
    output::store(args, share);
}
