/* The main loop for many rows. The waves split the tile's columns. Each keeps its own weights in registers,
 * and all of them read A from LDS, where two feeds (feeds.h) put its pieces and scales.
 *
 * Both operands have STAGES slots. While a wave multiplies stage s, it requests stage s + STAGES - 1 into the
 * slots that stage s - 1 left. It takes A in groups of operands, and reads each group from LDS while it
 * multiplies the one before. The stage's only barrier comes ahead of its last group, so that the next stage's
 * first group is read under MFMAs too. That barrier both publishes stage s + 1 and frees the slot of stage s.
 *
 * The order of instructions is fixed here, by fences: a SIMD may have one wave, whose matrix unit idles
 * unless everything else is spread between the MFMAs. */
#ifndef GFX950_PIPELINE_H
#define GFX950_PIPELINE_H

#include "feeds.h"
#include "wave_tile.h"
#include "weights.h"

template <u32 HEIGHT, u32 WAVE_WIDTH, class PieceFeed, class ScaleFeed> struct Pipeline {
    typedef WaveTile<HEIGHT, WAVE_WIDTH> Own;
    static constexpr int M_FRAGMENTS = Own::M_FRAGMENTS, N_FRAGMENTS = Own::N_FRAGMENTS;
    typedef Sums WaveSums[M_FRAGMENTS][N_FRAGMENTS];
    typedef Weights<N_FRAGMENTS> Step;

    /* An operand is a fragment's step, or a quarter of that in bf16. */
    static constexpr int STEP_OPERANDS = (BF16_PRODUCT ? 4 : 1) * M_FRAGMENTS;
    static constexpr int OPERANDS = STAGE_STEPS * STEP_OPERANDS;
    static constexpr int GROUP_OPERANDS = min(FP8_PRODUCT || N_FRAGMENTS > 4 ? 2 : 4, OPERANDS / 2),
                         GROUPS = OPERANDS / GROUP_OPERANDS;
    static constexpr int GROUP_MFMAS = GROUP_OPERANDS * N_FRAGMENTS;
    static_assert(GROUPS * GROUP_OPERANDS == OPERANDS, "a stage must be whole groups");

    /* A word of scales serves rows 16 apart and blocks 4 apart. A tile of 16 rows fills only half of it. */
    static constexpr bool SCALE_WORDS = HEIGHT % CHUNK_ROWS == 0;

    /* The 32 x 32 builtins work in place as they are. */
    static constexpr bool IN_PLACE = MFMA == 16 && Own::LARGE;

    /* An MFMA in place must come two instructions after whatever moved its operands. Where a group is long
     * enough, it is made ready that many MFMAs ahead, which saves the padding. Not so a stage's first group,
     * since paths join there. */
    static constexpr int LEAD = IN_PLACE && N_FRAGMENTS >= 4 ? 2 : 0;

    static constexpr int A_REQUESTS = ScaleFeed::REQUESTS + PieceFeed::REQUESTS;
    static constexpr int WEIGHT_REQUESTS = STAGE_STEPS * Step::LOADS, REQUESTS = A_REQUESTS + WEIGHT_REQUESTS;

    PieceFeed piece_feed;
    ScaleFeed scale_feed;
    WeightReader<N_FRAGMENTS> weight_readers[STAGE_STEPS]; /* they differ only once clipped */
    OperandReader operand_reader;
    u32 end_block;

    Step weights[STAGES][STAGE_STEPS];
    Operand operands[OPERANDS];
    u32x4 unpacked[N_FRAGMENTS];
    u32 operand_scales[STAGES][OPERANDS];

    /* Were the trip count known, clang would drop the loads past the end, which publish() counts on. */
    template <class Tile>
    METHOD Pipeline(const Tile &tile)
        : piece_feed(tile), scale_feed(tile),
          end_block(PieceFeed::LOADS_TO_LDS ? opaque(tile.end_block) : tile.end_block) {
        UNROLL for (auto &reader : weight_readers) reader = {tile.b(), wave_index() * WAVE_WIDTH};
    }

    METHOD void clip(u32 block) {
        scale_feed.clip(block, end_block);
        piece_feed.clip(block, end_block);
        UNROLL for (int i = 0; i < STAGE_STEPS; i++) {
            weight_readers[i].clip(block + i * STEP_BLOCKS, end_block);
        }
    }

    /* Issues one of a stage's loads: A's scales, then its pieces, then the weights. */
    template <int SLOT, int INDEX> METHOD void request(u32 block) {
        if (INDEX == 0 && __builtin_expect(block + STAGE_BLOCKS > end_block, false))
            clip(opaque(block)); /* opaque: this stays a branch */
        if constexpr (INDEX < ScaleFeed::REQUESTS) {
            scale_feed.template request<SLOT>(INDEX, block);
        } else if constexpr (INDEX < A_REQUESTS) {
            piece_feed.template request<SLOT>(INDEX - ScaleFeed::REQUESTS, block);
            /* publish() counts the loads that follow the last of these, so none may overtake it. */
            if (PieceFeed::LOADS_TO_LDS && INDEX == A_REQUESTS - 1) {
                memory_order_fence();
                schedule_fence();
            }
        } else {
            constexpr int STEP = (INDEX - A_REQUESTS) / Step::LOADS;
            constexpr int LOAD = (INDEX - A_REQUESTS) % Step::LOADS;
            weight_readers[STEP].request_in_chunk(weights[SLOT][STEP], LOAD, block, STEP * STEP_BLOCKS);
        }
    }

    template <int SLOT> METHOD void deliver(u32 block) {
        scale_feed.template deliver<SLOT>(block, end_block);
        piece_feed.template deliver<SLOT>(block, end_block);
    }

    /* Makes the oldest requested stage of A visible to all waves, and leaves every later load in flight. */
    template <int STAGES_BEHIND> METHOD void publish() {
        if (PieceFeed::LOADS_TO_LDS)
            wait_for_memory<min(WEIGHT_REQUESTS + STAGES_BEHIND * REQUESTS, 63)>();
        barrier();
    }

    /* The first operand that uses the same word of scales as operand `index`. */
    static constexpr int scale_word_owner(int index) {
        return MFMA == 16 ? index % M_FRAGMENTS / 2 * 2 : index % (2 * M_FRAGMENTS);
    }

    template <int SLOT> METHOD void read_scale(int index) {
        int m = index % M_FRAGMENTS;
        u32 block = index / M_FRAGMENTS * STEP_BLOCKS + lane_block();
        u8 *scales = lds_scales<SLOT>() + lds_scale_offset(m * MFMA, 0);
        if (!SCALE_WORDS)
            operand_scales[SLOT][index] = scales[lds_scale_offset(lane_row(), block)];
        else if (index == scale_word_owner(index))
            operand_scales[SLOT][index] = at<u32>(scales, lds_scale_offset(lane_row() % 16, block));
    }

    /* A group's scales go with its first operand, so that they pair up into ds_read2. */
    template <int SLOT> METHOD void read(int group, int in_group) {
        int index = group * GROUP_OPERANDS + in_group;
        operands[index] = operand_reader.read<SLOT>(index / M_FRAGMENTS, index % M_FRAGMENTS);
        if (!BF16_PRODUCT && in_group == 0) {
            UNROLL for (int i = 0; i < GROUP_OPERANDS; i++) read_scale<SLOT>(group * GROUP_OPERANDS + i);
        }
    }

    /* The word's byte is 2 for the stage's second half, plus 1 for rows 16 to 31 of a chunk. In the large
     * MFMA those rows are other lanes', which shift their word instead. */
    template <int SLOT, int INDEX> METHOD auto operand_scale() const {
        constexpr int BYTE = INDEX / (OPERANDS / 2) * 2 + INDEX % M_FRAGMENTS * MFMA / 16 % 2;
        if constexpr (SCALE_WORDS)
            return scale_in_byte<BYTE>(operand_scales[SLOT][scale_word_owner(INDEX)] >> lane_row() / 16 * 8);
        else
            return scale_in_byte<0>(operand_scales[SLOT][INDEX]);
    }

    /* Has everything that a group multiplies in registers before it starts: one wait serves them all. */
    template <int SLOT, int GROUP> METHOD void prepare_in_place() const {
        repeat<GROUP_MFMAS>([&](auto i) INLINE {
            constexpr int INDEX = GROUP * GROUP_OPERANDS + i / N_FRAGMENTS, N = i % N_FRAGMENTS;
            const Step &step = weights[SLOT][INDEX / STEP_OPERANDS];
            if constexpr (INDEX % M_FRAGMENTS == 0 && !BF16_PRODUCT) {
                hold(step.codes[N_FRAGMENTS - 1 - N]); /* the newest first: its wait covers the rest */
                hold(step.template scale<N>().word);
            }
            if constexpr (N == 0)
                hold(operands[INDEX]);
            if constexpr (N == 0 && !BF16_PRODUCT)
                hold(operand_scale<SLOT, INDEX>().word);
        });
        if (GROUP == 0 || LEAD == 0)
            pad_before_mfmas();
    }

    template <int SLOT, int INDEX, int N, bool LAST> METHOD void multiply(WaveSums &wave_sums) {
        const Step &step = weights[SLOT][INDEX / STEP_OPERANDS];
        Sums &sums = wave_sums[INDEX % M_FRAGMENTS][N];
        if constexpr (BF16_PRODUCT) {
            if (INDEX % M_FRAGMENTS == 0)
                unpacked[N] = step.as_bf16(N, INDEX % STEP_OPERANDS / M_FRAGMENTS);
            if constexpr (IN_PLACE && INDEX % M_FRAGMENTS == 0) {
                hold(unpacked[N]);
                pad_before_mfmas();
            }
            if constexpr (IN_PLACE)
                return mfma_bf16_in_place<Own::FILE, LAST>(unpacked[N], operands[INDEX], sums);
            sums = mfma_bf16(unpacked[N], operands[INDEX], sums);
        } else {
            auto b_scale = step.template scale<N>();
            auto a_scale = operand_scale<SLOT, INDEX>();
            if constexpr (IN_PLACE)
                return mfma_scaled_in_place<Own::FILE, LAST, A_FORMAT, b_scale.BYTE, a_scale.BYTE>(
                    step.codes[N], b_scale.word, operands[INDEX], a_scale.word, sums);
            sums = mfma_scaled<MFMA_FP4, A_FORMAT, b_scale.BYTE, a_scale.BYTE>(
                step.codes[N], b_scale.word, operands[INDEX], a_scale.word, sums);
        }
        pin_in<Own::FILE>(sums);
        if (LAST)
            finish_mfmas<MFMA_CYCLES>();
    }

    /* The requests, and then the delivery, are spread evenly over the MFMAs ahead of the barrier. */
    static constexpr int transfers_before(int mfma) {
        return min(ceil_div(mfma * (REQUESTS + 1), (GROUPS - 1) * GROUP_MFMAS - LEAD), REQUESTS + 1);
    }

    template <int SLOT, int MFMA_INDEX> METHOD void issue_transfers(u32 block) {
        constexpr int FIRST = transfers_before(MFMA_INDEX);
        repeat<transfers_before(MFMA_INDEX + 1) - FIRST>([&](auto i) INLINE {
            if constexpr (FIRST + i < REQUESTS)
                request<(SLOT + STAGES - 1) % STAGES, FIRST + i>(block + (STAGES - 1) * STAGE_BLOCKS);
            else
                deliver<(SLOT + 1) % STAGES>(block + STAGE_BLOCKS);
        });
    }

    /* A DRAINING stage requests nothing, since all that follow it are already on their way. */
    template <int SLOT, bool DRAINING> METHOD void run_stage(u32 block, WaveSums &sums) {
        /* The stages that were requested after the next one; -1 where there is no next one. */
        constexpr int STAGES_BEHIND = DRAINING ? STAGES - 3 - SLOT : STAGES - 2;
        repeat<GROUPS * GROUP_MFMAS>([&](auto i) INLINE {
            constexpr int GROUP = i / GROUP_MFMAS, IN_GROUP = i % GROUP_MFMAS;
            constexpr bool LAST_GROUP = GROUP == GROUPS - 1;
            constexpr int NEXT_GROUP = i == 0 ? 0 : (i + LEAD) / GROUP_MFMAS;
            if constexpr (i == 0 || ((i + LEAD) % GROUP_MFMAS == 0 && NEXT_GROUP < GROUPS)) {
                if constexpr (NEXT_GROUP == GROUPS - 1 && STAGES_BEHIND >= 0) {
                    if (DRAINING)
                        deliver<(SLOT + 1) % STAGES>(block + STAGE_BLOCKS);
                    publish<STAGES_BEHIND>();
                } else {
                    wait_for_lds(); /* one wait a group, where the compiler would have one an operand */
                }
                if constexpr (IN_PLACE)
                    prepare_in_place<SLOT, NEXT_GROUP>();
            }
            schedule_fence();
            constexpr bool MAY_BE_LAST = i == GROUPS * GROUP_MFMAS - 1 && (DRAINING || SLOT == STAGES - 1);
            multiply<SLOT, i / N_FRAGMENTS, i % N_FRAGMENTS, MAY_BE_LAST>(sums);
            if (IN_GROUP < GROUP_OPERANDS && (!LAST_GROUP || STAGES_BEHIND >= 0))
                read<(SLOT + LAST_GROUP) % STAGES>((GROUP + 1) % GROUPS, IN_GROUP);
            if constexpr (!DRAINING)
                issue_transfers<SLOT, i>(block);
        });
    }

    template <int SLOT> METHOD void drain(u32 block, WaveSums &sums) {
        if (block >= end_block)
            return;
        run_stage<SLOT, true>(block, sums);
        if constexpr (SLOT + 2 < STAGES)
            drain<SLOT + 1>(block + STAGE_BLOCKS, sums);
    }

    /* The loop takes whole turns of the slots. With an exit after each stage, clang loses count of the loads
     * in flight, and spills. */
    METHOD void run(u32 block, WaveSums &sums) {
        repeat<(STAGES - 1) * REQUESTS>([&](auto i) INLINE {
            request<i / REQUESTS, i % REQUESTS>(block + i / REQUESTS * STAGE_BLOCKS);
            schedule_fence();
        });
        deliver<0>(block);
        publish<STAGES - 2>();
        UNROLL for (int i = 0; i < GROUP_OPERANDS; i++) read<0>(0, i);
        NO_UNROLL for (; block + (STAGES - 1) * STAGE_BLOCKS < end_block; block += STAGES * STAGE_BLOCKS) {
            repeat<STAGES>([&](auto i) INLINE { run_stage<i, false>(block + i * STAGE_BLOCKS, sums); });
        }
        drain<0>(block, sums);
        if (PieceFeed::LOADS_TO_LDS)
            wait_for_memory<0>(); /* nothing may land in LDS that another workgroup has taken over */
    }
};

/* A workgroup computes a tile of HEIGHT rows and WIDTH columns. A bf16 product has no scales to feed. */
template <u32 HEIGHT, u32 WIDTH, template <u32> class PieceFeed, template <u32> class ScaleFeed, class Tile>
DEVICE void pipeline_tile(const Tile &tile) {
    typedef conditional<BF16_PRODUCT, NoFeed<HEIGHT>, ScaleFeed<HEIGHT>> Scales;
    WaveTile<HEIGHT, WIDTH / WAVES> own(tile.first_column);
    auto multiply = [&]() INLINE {
        own.pin_sums();
        Pipeline<HEIGHT, WIDTH / WAVES, PieceFeed<HEIGHT>, Scales>(tile).run(tile.first_block, own.sums);
        own.pin_sums();
    };
    /* A wide wave has no registers in which to keep its bias during the loop. */
    constexpr bool BIAS_FIRST = WIDTH / WAVES <= 64;
    if constexpr (!BIAS_FIRST)
        multiply();
    auto epilogue = own.epilogue_for(tile);
    if constexpr (BIAS_FIRST)
        multiply();
    own.template write<Tile::PARTIAL>(epilogue, tile.output());
}

#endif
