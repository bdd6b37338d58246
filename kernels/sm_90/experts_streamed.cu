/* The expert layer for a few tokens, whose time is two trips to memory. Slots are not grouped by expert, so
 * there are only two launches, and warps meet only to add up their sums.
 *
 *   main   A workgroup makes 16 columns of one slot's h. Its warps split K.
 *   _down  A workgroup makes some columns of one token's y. Its warps split the slots and their K, and fetch
 *          weights while the first launch ends.
 *
 * The workspace is h, in bf16: [slot][intermediate]. */
#include "expert_ids.h"
#include "expert_products.h"
#include "gate.h"
#include "previous_call.h"
#include "streamed_row.h"

using gate_up = row_product<2, DEPTH>;
using down = row_product<DOWN_TILE_N / 16, DOWN_DEPTH>;
constexpr unsigned SUMS = WARPS * gate_up::WARP_BYTES, DOWN_SUMS = DOWN_WARPS * down::WARP_BYTES;

/* Shared memory has each warp's own, and then the sums at an OFFSET: for each part, one for each column. */
template <unsigned OFFSET> DEVICE unsigned place_of_sums(unsigned part, unsigned columns) {
    return shared_base() + OFFSET + 4 * part * columns;
}

template <unsigned COUNT> DEVICE void store_sums(unsigned to, const float (*sums)[4]) {
    unsigned lane = thread_index() % 32;
    UNROLL for (unsigned i = 0; i < 2 * COUNT && lane % 4 == 0; i++)
        store_shared(to + 32 * i + lane, bits_of_float(sums[i / 2][i % 2 * 2]));
}

DEVICE float load_sum(unsigned address) {
    return float_from_bits(load_shared(address));
}

KERNEL(, 32 * WARPS, RESIDENT, 1, mxfp4_moe_kernel_args) {
    unsigned across = args.intermediate / 16, slot = workgroup_x() / across, warp = warp_index();
    unsigned column = (workgroup_x() - slot * across) * 16, token = slot / args.top_k;
    follow_previous_launch();
    unsigned expert = uniform(local_expert(args, load_id(args, slot)));
    if (expert == NO_EXPERT)
        return;
    mxfp4_kernel_args product = gate_up_product(args, expert);
    bool in_halves = args.options & OPTION_ROWS_HALVES;
    const unsigned rows[2] = {in_halves ? column : 2 * column,
                              in_halves ? args.intermediate + column : 2 * column + 16};
    float sums[2][4] = {};
    const unsigned bias_columns[2] = {column, args.intermediate + column};
    gate_up::multiply(sums, product, token, rows, bias_columns, warp, WARPS, warp, [] {});
    store_sums<2>(place_of_sums<SUMS>(warp, 32), sums);
    sync_some<32 * WARPS>(0);
    if (warp > 0)
        return;
    float sum = 0, h;
    UNROLL for (unsigned part = 0; part < WARPS; part++) sum +=
        load_sum(place_of_sums<SUMS>(part, 32) + 4 * thread_index());
    float up = float_from_bits(shuffle_xor(bits_of_float(sum), 16));
    gate_all<1>(args, &h, [&](unsigned, bool is_up) { return is_up ? up : sum; });
    if (thread_index() < 16)
        store_element(args.workspace + 2ULL * slot * args.intermediate, column + thread_index(), TYPE_BF16,
                      h);
}

KERNEL(_down, 32 * DOWN_WARPS, DOWN_RESIDENT, 1, mxfp4_moe_kernel_args) {
    unsigned warp = warp_index(), lane = thread_index() % 32, first_slot = workgroup_y() * args.top_k;
    unsigned parts = larger(1, DOWN_WARPS / args.top_k), column = workgroup_x() * DOWN_TILE_N, weight = 0;
    constexpr unsigned COUNT = DOWN_TILE_N / 16;
    /* Lane j looks slot j up. */
    loaded_id id = request_id(args, first_slot + lane, first_slot + args.top_k);
    if (lane < args.top_k)
        load_global<1>(&weight, args.weights + first_slot + lane);
    unsigned experts = local_expert(args, checked_id(args, id));
    if (args.options & OPTION_OVERLAPS)
        start_next_launch();
    ROLLED for (unsigned share = warp; share < args.top_k * parts; share += DOWN_WARPS) {
        unsigned j = share / parts, part = share - j * parts, expert = shuffle_from(experts, j), rows[COUNT];
        if (expert == NO_EXPERT)
            continue;
        mxfp4_kernel_args product = down_product(args, expert, nullptr, nullptr);
        product.a = args.workspace;
        product.a_stride = 2 * args.intermediate;
        UNROLL for (unsigned i = 0; i < COUNT; i++) rows[i] = column + 16 * i;
        float sums[COUNT][4] = {};
        down::multiply(sums, product, first_slot + j, rows, rows, part, parts, warp,
                       [] { wait_for_previous_launch(); });
        store_sums<COUNT>(place_of_sums<DOWN_SUMS>(share, DOWN_TILE_N), sums);
    }
    /* Lane s now stands for share s. */
    unsigned own_slot = lane / parts, factor = shuffle_from(weight, own_slot);
    unsigned present = lanes_where(shuffle_from(experts, own_slot) != NO_EXPERT);
    unsigned last_parts = lanes_where(lane - own_slot * parts + 1 == parts) & present;
    wait_for_previous_launch(); /* y may be x */
    sync_some<32 * DOWN_WARPS>(0);
    if (warp > 0)
        return;
    float y = 0, result = 0;
    UNROLL for (unsigned share = 0; share < MOST_SHARES; share++) {
        float sum = load_sum(place_of_sums<DOWN_SUMS>(share, DOWN_TILE_N) + lane % DOWN_TILE_N * 4);
        float slot_weight = float_from_bits(shuffle_from(factor, share));
        result += present >> share & 1 ? sum : 0;
        y = last_parts >> share & 1 ? y + slot_weight * result : y;
        result = last_parts >> share & 1 ? 0 : result;
    }
    if (lane < DOWN_TILE_N)
        store_element(args.y + (unsigned long long)workgroup_y() * args.y_stride, column + lane, TYPE_BF16,
                      y);
}
