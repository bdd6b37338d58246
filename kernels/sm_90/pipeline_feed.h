/* Fills pipeline.h's ring of A: by producer warps that round it, or by copies of what an earlier launch has
 * prepared. */
#ifndef SM_90_PIPELINE_FEED_H
#define SM_90_PIPELINE_FEED_H

#include "patch.h"
#include "pipeline_layout.h"

/* A producer always has the same OWN_PATCHES, in every STAGE_STRIDE-th stage, and L::ahead of those stages on
 * their way. Patch i is in half i % 2 of its stage. Patches wholly past the last row are left as they are: a
 * row of A reaches only its own row of C. */
template <class L, class Tile, typename Setup>
DEVICE void produce_a(const mxfp4_kernel_args &args, const Tile &tile, k_share stages, unsigned producer,
                      Setup set_up_barriers) {
    constexpr unsigned OWN_PATCHES = TILE_M / 4 / L::a_full_arrivals;
    constexpr unsigned STAGE_STRIDE = L::producers / L::a_full_arrivals;
    constexpr unsigned REGISTER_SETS = A_IS_QUANTIZED ? L::ahead : 1;
    unsigned base = shared_base(), first_patch = producer % L::a_full_arrivals * OWN_PATCHES;
    unsigned stage = producer / L::a_full_arrivals;
    bool wanted = first_patch / 2 * PATCH_ROWS < rows_left(args, tile);
    typename L::a_cursor at = {stage, 0}, ahead = {stage, 1};
    patch registers[REGISTER_SETS][OWN_PATCHES];
    patch_rows rows[(OWN_PATCHES + 1) / 2];
    auto half_of = [&](unsigned i) { return OWN_PATCHES == 1 ? first_patch % 2 : i % 2; };
    auto row_of = [&](unsigned i) { return (first_patch / 2 + i / 2) * PATCH_ROWS; };
    UNROLL for (unsigned i = 0; i < OWN_PATCHES; i += 2) rows[i / 2] = find_patch_rows(args, tile, row_of(i));
    auto place = [&](unsigned slot, unsigned i) {
        return patch_place{base + slot * L::a_slot_bytes + half_of(i) * 2 * SLAB_BYTES + row_of(i) * 128,
                           SLAB_BYTES};
    };
    auto request = [&](unsigned set, unsigned later_stage) {
        UNROLL for (unsigned i = 0; i < OWN_PATCHES && wanted; i++)
            request_patch(registers[set][i], place(ahead.slot, i), args, rows[i / 2],
                          (stages.first + later_stage) * STAGE_BLOCKS + half_of(i) * PATCH_BLOCKS,
                          (int)blocks_left<L>(args, stages, later_stage) - (int)(half_of(i) * PATCH_BLOCKS));
        advance(ahead, STAGE_STRIDE);
    };

    UNROLL for (unsigned i = 0; i < L::ahead; i++) {
        if (stage + i * STAGE_STRIDE < stages.count)
            request(i % REGISTER_SETS, stage + i * STAGE_STRIDE);
        commit_copies();
    }
    set_up_barriers();
    ROLLED while (stage < stages.count) {
        UNROLL for (unsigned set = 0; set < REGISTER_SETS && stage < stages.count; set++) {
            wait_for_copies<L::ahead - 1>();
            UNROLL for (unsigned i = 0; i < OWN_PATCHES && wanted; i++)
                finish_patch(registers[set][i], find_block(place(at.slot, i)), args.options);
            publish_to_async_proxy();
            if (ARRIVING_LANES == 1)
                sync_warp();
            arrive_as_warp(base + L::a_full + 8 * at.slot);
            advance(at, STAGE_STRIDE);
            if (stage + L::ahead * STAGE_STRIDE < stages.count) {
                if (L::a_laps)
                    barrier_wait(base + L::a_empty + 8 * ahead.slot, ahead.parity);
                request(set, stage + L::ahead * STAGE_STRIDE);
            }
            commit_copies();
            stage += STAGE_STRIDE;
        }
    }
}

/* Prepared rows lie in the workspace as the ring's slots will hold them: [tile][slab][row]. */
DEVICE unsigned char *prepared_stage(unsigned char *workspace, unsigned k, unsigned tile, unsigned stage) {
    return workspace + ((unsigned long long)tile * divide_up(k, STAGE_K) + stage) * A_STAGE_BYTES;
}

/* A workgroup of the launch that prepares A has one stage of PREPARE_ROWS rows, a patch for each warp. */
constexpr unsigned PREPARE_WARPS = 4, PREPARE_ROWS = PREPARE_WARPS / 2 * PATCH_ROWS;

/* The warp's patch starts at `row` of the tile. */
template <class Tile>
DEVICE void prepare_patch(const mxfp4_kernel_args &args, const Tile &tile, unsigned row, unsigned stage) {
    constexpr unsigned PATCH_SLAB_BYTES = PATCH_ROWS * 128;
    unsigned warp = warp_index(), lane = thread_index() % 32, half = warp % 2;
    unsigned block = stage * STAGE_BLOCKS + half * PATCH_BLOCKS;
    patch registers;
    patch_place scratch = {shared_base() + warp * 2 * PATCH_SLAB_BYTES, PATCH_SLAB_BYTES};
    request_patch(registers, scratch, args, find_patch_rows(args, tile, row), block,
                  (int)(args.k / 32) - (int)block);
    commit_copies();
    wait_for_copies<0>();
    finish_patch(registers, find_block(scratch), args.options);
    sync_warp();
    unsigned char *to = prepared_stage(args.workspace, args.k, tile.index, stage) +
                        (half * 2 * SLAB_BYTES + row * 128 + 16 * lane);
    UNROLL for (unsigned i = 0; i < 4; i++) {
        chunk moved;
        load_shared_x4(moved.words, scratch.address + 512 * i + 16 * lane);
        *(chunk *)(to + i / 2 * SLAB_BYTES + i % 2 * 512) = moved;
    }
}

/* One warp does this. An expert's tile is seldom full, and its K is often short, so it copies no rows and no
 * slots past the last. */
template <class L, class Tile>
DEVICE void copy_prepared_a(const mxfp4_kernel_args &args, const Tile &tile, k_share stages) {
    constexpr unsigned COPIES = Tile::GATHERS && TILE_M > PATCH_ROWS ? L::slot_k / 64 : 1;
    unsigned base = shared_base(), slots = stages.count * (STAGE_K / L::slot_k);
    unsigned bytes = COPIES > 1 ? divide_up(rows_left(args, tile), 8) * 1024 : L::a_slot_bytes;
    if (Tile::GATHERS)
        slots = smaller(slots, divide_up(blocks_left<L>(args, stages, 0), L::slot_blocks));
    const unsigned char *from = prepared_stage(args.workspace, args.k, tile.index, stages.first);
    typename L::a_cursor at = {0, 1};
    wait_for_previous_launch();
    ROLLED for (; slots; slots--, from += L::a_slot_bytes) {
        unsigned full = base + L::a_full + 8 * at.slot;
        if (L::a_laps)
            barrier_wait(base + L::a_empty + 8 * at.slot, at.parity);
        if (elected()) {
            barrier_arrive_expecting(full, COPIES * bytes);
            UNROLL for (unsigned i = 0; i < COPIES; i++) bulk_copy(
                base + at.slot * L::a_slot_bytes + i * SLAB_BYTES, from + i * SLAB_BYTES, bytes, full);
        }
        advance(at, 1);
    }
}

#endif
