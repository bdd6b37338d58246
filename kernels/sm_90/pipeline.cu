/* From decoding on large weights to prefill: wgmma, with dequantised weights as its register operand and
 * TILE_M rows of A as its narrow one.
 *
 *   weights  Each consumer warp has WARP_N rows and a ring of its own, which it refills by bulk copies as
 * soon as it has read a slot. So the only barrier is "full". A        One ring for the workgroup, in bf16,
 * with "full" and "empty" barriers. Either PRODUCERS warps quantise into it, or, if there are none, a first
 * launch prepares all of A in the workspace and one warp copies from there. The weights' rings fill while
 * that launch runs. K        A cluster's SPLIT workgroups take a run of stages each, and GROUPS_K sets of
 * consumers take turns at those. output.h adds the parts up. */
#include "pipeline_feed.h"

/* A step is one ldmatrix and four wgmma: two blocks of 16 rows, or one block of 32. */
constexpr unsigned STEP_BLOCKS = 2 / WEIGHT_GROUPS, STAGE_STEPS = STAGE_BLOCKS / STEP_BLOCKS;
constexpr unsigned SLOT_BLOCKS = SLOT_K / 32;

struct weight_stream {
    const unsigned char *codes[WEIGHT_GROUPS], *scales;
    unsigned blocks;
    unsigned ring, barriers;
};

/* Groups of rows past N repeat the last. */
DEVICE weight_stream open_weights(const mxfp4_kernel_args &args, unsigned warp, unsigned column) {
    weight_stream stream;
    stream.blocks = args.k / 32;
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++) {
        unsigned long long rows = smaller(column / 16 + group, (args.n - 1) / 16);
        stream.codes[group] = args.b + rows * (stream.blocks * 256);
    }
    stream.scales = args.b_scale + packed_scale_rows(smaller(column, args.n - 1), stream.blocks);
    stream.ring = shared_base() + WEIGHT_RINGS + warp * STAGES * WEIGHT_SLOT_BYTES;
    stream.barriers = shared_base() + WEIGHTS_FULL + warp * STAGES * 8;
    return stream;
}

DEVICE void request_weights(const weight_stream &stream, unsigned slot, unsigned stage) {
    unsigned to = stream.ring + slot * WEIGHT_SLOT_BYTES, full = stream.barriers + 8 * slot;
    unsigned bytes = smaller(STAGE_BLOCKS, stream.blocks - stage * STAGE_BLOCKS) * 256;
    if (!elected())
        return;
    barrier_arrive_expecting(full, WEIGHT_GROUPS * bytes + 256);
    UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++)
        bulk_copy(to + group * GROUP_BYTES, stream.codes[group] + stage * GROUP_BYTES, bytes, full);
    bulk_copy(to + WEIGHT_GROUPS * GROUP_BYTES, stream.scales + stage * 256, 256, full);
}

/* What a lane multiplies a stage's codes by: [group][b % 4][row g or g + 8], with block b in half b / 4. */
struct stage_scales {
    unsigned pairs[WEIGHT_GROUPS][4][2];
    bool large;
};

/* Blocks past K get a finite scale: their stale codes meet zeros in A. */
DEVICE void read_scales(stage_scales &scales, unsigned slot, unsigned column, unsigned blocks_left) {
    unsigned from = slot + WEIGHT_GROUPS * GROUP_BYTES + thread_index() % 32 / 4 * 4, words[8], all = 0;
    UNROLL for (int i = 0; i < 8; i++) words[i] = load_shared(from + 32 * i);
    if (RARELY(blocks_left < STAGE_BLOCKS)) {
        UNROLL for (unsigned i = 0; i < 8; i++) words[i] &= i / 2 >= blocks_left       ? 0
                                                            : i / 2 + 4 >= blocks_left ? 0xFFFF
                                                                                       : ~0U;
    }
    UNROLL for (unsigned word : words) all |= word;
    scales.large = any_lane(all & LARGE_SCALE_BITS);
    auto convert = [&](auto to_scales) {
        UNROLL for (int i = 0; i < 8 * WEIGHT_GROUPS; i++) {
            bool odd_group = WEIGHT_GROUPS == 1 ? column / 16 % 2 : i / 8;
            scales.pairs[i / 8][i % 8 / 2][i % 2] =
                to_scales(permute_bytes(words[i % 8], 0, odd_group ? 0x4341 : 0x4240));
        }
    };
    if (RARELY(scales.large))
        convert([](unsigned bytes) { return true_scales(bytes); });
    else
        convert([](unsigned bytes) { return folded_scales(bytes); });
}

DEVICE void read_codes(unsigned *codes, unsigned slot, unsigned step) {
    unsigned lane = thread_index() % 32;
    unsigned second_half = WEIGHT_GROUPS == 1 ? 256 : GROUP_BYTES;
    load_matrices(codes, slot + step * STEP_BLOCKS * 256 + lane / 16 * second_half + lane % 16 * 16);
}

/* Words 0 and 1 (rows g and g + 8) make fragments 0 and 1, and words 2 and 3 the other two. */
DEVICE void dequantize_step(unsigned (*fragments)[4], const unsigned *codes, const stage_scales &scales,
                            unsigned step) {
    unsigned pairs[4][4];
    UNROLL for (int word = 0; word < 4; word++) unpack_codes(pairs[word], codes[word]);
    if (RARELY(scales.large)) {
        UNROLL for (int word = 0; word < 4; word++) multiply_pairs<4>(pairs[word], UNPACKED_TO_VALUE);
    }
    UNROLL for (int word = 0; word < 4; word++) {
        unsigned group = word / 2 % WEIGHT_GROUPS, block = step * STEP_BLOCKS + word / 2 % STEP_BLOCKS;
        multiply_pairs<4>(pairs[word], spread_half(scales.pairs[group][block % 4][word % 2], block / 4));
        UNROLL for (int j = 0; j < 4; j++) {
            unsigned &place = fragments[word / 2 * 2 + j / 2][j % 2 * 2 + word % 2];
            place = pairs[word][j];
            pin(place);
        }
    }
}

DEVICE void multiply_step(float (*sums)[TILE_M / 2], const unsigned (*fragments)[4], unsigned a_slot,
                          unsigned step) {
    unsigned long long rows = swizzled_rows(a_slot);
    wgmma_fence();
    UNROLL for (int i = 0; i < 4; i++) {
        unsigned group = i % WEIGHT_GROUPS, sixteens = i / WEIGHT_GROUPS;
        unsigned k = step * STEP_BLOCKS % SLOT_BLOCKS * 32 + 16 * sixteens;
        wgmma_bf16<TILE_M>(sums[group], fragments[2 * group + sixteens],
                           rows + (k / 64 * SLAB_BYTES + k % 64 * 2) / 16);
    }
    wgmma_commit();
}

/* A step's wgmma run while the next is dequantised, so a slot of A is free one step after its last. */
DEVICE void consume(float (*sums)[TILE_M / 2], const weight_stream &weights, unsigned column, unsigned turn,
                    unsigned first_stage, unsigned end_stage) {
    unsigned base = shared_base(), finished_slot = 0, fragments[2][4][4];
    ring_cursor<STAGES> weights_at = {0, 0};
    ring_cursor<A_SLOTS> a_at = {turn, 0};
    ROLLED for (unsigned stage = first_stage; stage < end_stage; stage += GROUPS_K) {
        unsigned slot = weights.ring + weights_at.slot * WEIGHT_SLOT_BYTES, codes[2][4];
        stage_scales scales;
        barrier_wait(weights.barriers + 8 * weights_at.slot, weights_at.parity);
        read_codes(codes[0], slot, 0);
        read_scales(scales, slot, column, weights.blocks - stage * STAGE_BLOCKS);
        UNROLL for (unsigned step = 0; step < STAGE_STEPS; step++) {
            bool opens_slot = step * STEP_BLOCKS % SLOT_BLOCKS == 0;
            if (step + 1 < STAGE_STEPS)
                read_codes(codes[(step + 1) % 2], slot, step + 1);
            dequantize_step(fragments[step % 2], codes[step % 2], scales, step);
            if (opens_slot)
                barrier_wait(base + A_FULL + 8 * a_at.slot, a_at.parity);
            if (opens_slot && FENCE == 1)
                publish_to_async_proxy();
            multiply_step(sums, fragments[step % 2], base + a_at.slot * A_SLOT_BYTES, step);
            if (step + 1 == STAGE_STEPS && stage + STAGES * GROUPS_K < end_stage)
                request_weights(weights, weights_at.slot, stage + STAGES * GROUPS_K);
            wgmma_wait<1>();
            if (opens_slot && (step > 0 || stage != first_stage) && elected())
                barrier_arrive(base + A_EMPTY + 8 * finished_slot);
            if ((step + 1) * STEP_BLOCKS % SLOT_BLOCKS == 0) {
                finished_slot = a_at.slot;
                advance(a_at, GROUPS_K);
            }
        }
        advance(weights_at, 1);
    }
    wgmma_wait<0>();
    UNROLL for (int i = 0; i < WEIGHT_GROUPS * TILE_M / 2; i++) pin(sums[i / (TILE_M / 2)][i % (TILE_M / 2)]);
}

/* A warp needs nobody else to start its own ring. */
DEVICE void start_weights(const weight_stream &stream, unsigned first_stage, unsigned end_stage) {
    if (elected()) {
        UNROLL for (unsigned slot = 0; slot < STAGES; slot++) barrier_init(stream.barriers + 8 * slot, 1);
        publish_barriers();
    }
    ROLLED for (unsigned slot = 0; slot < STAGES && first_stage + slot * GROUPS_K < end_stage; slot++)
        request_weights(stream, slot, first_stage + slot * GROUPS_K);
}

DEVICE void init_common_barriers(unsigned rank) {
    unsigned base = shared_base();
    UNROLL for (unsigned slot = 0; slot < A_SLOTS; slot++) {
        barrier_init(base + A_FULL + 8 * slot, A_FULL_ARRIVALS);
        barrier_init(base + A_EMPTY + 8 * slot, WARPS_N);
    }
    if (SPLIT > 1) {
        barrier_init(base + INBOX_FULL, 1);
        output::expect_sums(base + INBOX_FULL, rank);
    }
    publish_barriers();
}

DEVICE void wait_for_common_barriers() {
    sync_some<THREADS>(0);
    if (SPLIT > 1 && INBOX != 0)
        cluster_arrive();
}

/* Nobody delivers sums until every inbox is ready: at once, or when the rings that it replaces are idle. */
DEVICE void wait_for_inboxes() {
    if (SPLIT > 1 && INBOX == 0)
        cluster_arrive();
    if (SPLIT > 1)
        cluster_wait();
}

KERNEL(THREADS, RESIDENT)
#if SPLIT > 1
CLUSTER(SPLIT)
#endif
ENTRY()(const mxfp4_kernel_args args) {
    unsigned rank = workgroup_x() % SPLIT, warp = warp_index(), stages = divide_up(args.k, STAGE_K);
    unsigned first_stage = rank * stages / SPLIT, end_stage = (rank + 1) * stages / SPLIT;
    assignment work = {workgroup_y() * TILE_M, workgroup_x() / SPLIT * TILE_N, first_stage,
                       end_stage - first_stage};

    if (warp >= CONSUMERS) {
        feed_a(args, work, warp - CONSUMERS, [&] {
            if (warp == CONSUMERS && elected())
                init_common_barriers(rank);
            wait_for_common_barriers();
            if constexpr (CONSUMER_REGISTERS > 0)
                yield_registers<32>();
        });
        wait_for_inboxes();
    } else {
        unsigned turn = warp / WARPS_N, offset = warp % WARPS_N * WARP_N, column = work.first_column + offset;
        weight_stream weights = open_weights(args, warp, column);
        first_stage += turn;
        start_weights(weights, first_stage, end_stage);
        wait_for_common_barriers();
        if constexpr (CONSUMER_REGISTERS > 0)
            take_registers<CONSUMER_REGISTERS>();

        float sums[WEIGHT_GROUPS][TILE_M / 2] = {};
        consume(sums, weights, column, turn, first_stage, end_stage);
        wait_for_inboxes();
        if (SPLIT == 1 && INBOX == 0)
            sync_some<32 * CONSUMERS>(1);
        unsigned inbox = shared_base() + INBOX, barrier = shared_base() + INBOX_FULL;
        UNROLL for (int group = 0; group < WEIGHT_GROUPS; group++)
            output::deliver(inbox, barrier, rank, turn, offset + 16 * group, sums[group]);
        output::finish(args, output::share_out(args, inbox, rank, work.first_row, work.first_column),
                       barrier);
    }
}
