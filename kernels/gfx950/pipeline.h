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
#include "schedule.h"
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
    static constexpr int GROUP_MFMAS = GROUP_OPERANDS * N_FRAGMENTS, MFMAS = GROUPS * GROUP_MFMAS;
    static_assert(GROUPS * GROUP_OPERANDS == OPERANDS, "a stage must be whole groups");

    /* A word of scales serves rows 16 apart and blocks 4 apart. A tile of 16 rows fills only half of it. */
    static constexpr bool SCALE_WORDS = HEIGHT % CHUNK_ROWS == 0;

    /* The 32 x 32 builtins work in place as they are. */
    static constexpr bool IN_PLACE = MFMA == 16 && Own::LARGE;

    /* An MFMA in place must come two instructions after whatever moved its operands. Where a group is long
     * enough, it is made ready that many MFMAs ahead, which saves the padding, except where paths join. */
    static constexpr int LEAD = IN_PLACE && N_FRAGMENTS >= 4 ? 2 : 0;

    static constexpr int A_REQUESTS = ScaleFeed::REQUESTS + PieceFeed::REQUESTS;
    static constexpr int WEIGHT_REQUESTS = STAGE_STEPS * Step::LOADS, REQUESTS = A_REQUESTS + WEIGHT_REQUESTS;

    PieceFeed piece_feed;
    ScaleFeed scale_feed;
    WeightReader<N_FRAGMENTS> weight_readers[STAGE_STEPS]; /* they differ only once clipped */
    OperandReader operand_reader;
    u32 next_block, end_block; /* the first is that of the next stage to request */
    int irregular_from;        /* the first block whose stage must go through prepare_requests() */

    Step weights[STAGES][STAGE_STEPS];
    Operand operands[OPERANDS];
    u32x4 unpacked[N_FRAGMENTS];
    u32 operand_scales[STAGES][OPERANDS];

    /* Were the trip count known, clang would drop the loads past the end, which await_stage() counts on. */
    template <class Tile>
    METHOD Pipeline(const Tile &tile)
        : piece_feed(started_feed(tile)), scale_feed(tile), next_block(tile.first_block),
          end_block(PieceFeed::LOADS_TO_LDS ? opaque(tile.end_block) : tile.end_block),
          irregular_from(scale_feed.is_regular() ? end_block - (STAGE_BLOCKS - 1) : 0) {
        UNROLL for (int i = 0; i < STAGE_STEPS; i++) {
            weight_readers[i] = {tile.b(), wave_index() * WAVE_WIDTH, i * STEP_BLOCKS};
        }
    }

    /* The first stage's pieces travel while the other offsets are worked out. */
    template <class Tile> DEVICE PieceFeed started_feed(const Tile &tile) {
        PieceFeed feed(tile);
        UNROLL for (u32 &offset : feed.offsets) pin(offset); /* or the clip becomes a divergent branch */
        feed.clip(tile.first_block, tile.end_block);
        UNROLL for (int i = 0; i < feed.REQUESTS; i++) feed.template request<0>(i, tile.first_block);
        memory_order_fence();
        schedule_fence();
        return feed;
    }

    /* All that is rare, behind one branch. */
    template <int SLOT> METHOD void prepare_requests() {
        if (__builtin_expect(int(next_block) < irregular_from, true))
            return;
        u32 block = opaque(next_block); /* this stays a branch */
        if (scale_feed.ALWAYS_REGULAR || block + STAGE_BLOCKS > end_block) {
            scale_feed.template clip<SLOT>(opaque(block), end_block);
            piece_feed.clip(block, end_block);
            UNROLL for (int i = 0; i < STAGE_STEPS; i++) {
                weight_readers[i].clip(block + i * STEP_BLOCKS, end_block);
            }
        }
        if constexpr (!ScaleFeed::ALWAYS_REGULAR)
            scale_feed.template request_irregular<SLOT>(block);
    }

    /* Issues one of a stage's loads: A's scales, then its pieces, then the weights. */
    template <int SLOT, int INDEX> METHOD void request() {
        u32 block = next_block;
        if constexpr (INDEX < ScaleFeed::REQUESTS) {
            scale_feed.template request<SLOT>(INDEX, block);
        } else if constexpr (INDEX < A_REQUESTS) {
            piece_feed.template request<SLOT>(INDEX - ScaleFeed::REQUESTS, block);
            /* await_stage() counts the loads that follow the last of these, so none may overtake it. */
            if (PieceFeed::LOADS_TO_LDS && INDEX == A_REQUESTS - 1) {
                memory_order_fence();
                schedule_fence();
            }
        } else {
            constexpr int STEP = (INDEX - A_REQUESTS) / Step::LOADS;
            constexpr int LOAD = (INDEX - A_REQUESTS) % Step::LOADS;
            weight_readers[STEP].request_in_chunk(weights[SLOT][STEP], LOAD, block);
        }
    }

    /* Opaque, or clang keeps a counter for each kind of offset, and steps them all between two MFMAs. */
    METHOD void advance() {
        next_block += STAGE_BLOCKS;
        if (PieceFeed::LOADS_TO_LDS)
            next_block = opaque(next_block);
    }

    template <int SLOT> METHOD void deliver(u32 block) {
        if constexpr (!ScaleFeed::ALWAYS_REGULAR)
            scale_feed.template deliver_irregular<SLOT>();
        deliver_regular<SLOT>(block);
    }

    template <int SLOT> METHOD void deliver_regular(u32 block) {
        scale_feed.template deliver<SLOT>();
        piece_feed.template deliver<SLOT>(block, end_block);
    }

    /* Waits for the wave's part of the oldest requested stage of A, and leaves every later load in flight. A
     * barrier then publishes the stage. ISSUED counts the requests from that stage's first on. */
    template <int ISSUED> METHOD void await_stage() {
        static_assert(ISSUED >= A_REQUESTS, "the stage must have been requested");
        constexpr u32 LATER_LOADS = min(ISSUED - A_REQUESTS, 63);
        wait_for_memory<PieceFeed::LOADS_TO_LDS ? LATER_LOADS : 63, 0>();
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
            constexpr int AT = i, INDEX = GROUP * GROUP_OPERANDS + AT / N_FRAGMENTS, N = AT % N_FRAGMENTS;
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

    static constexpr Schedule SCHEDULE = {GROUPS, GROUP_MFMAS, GROUP_OPERANDS, LEAD};
    static constexpr int LAST_GROUP = MFMAS - GROUP_MFMAS; /* its first MFMA */

    /* Few loads can queue for L1, so it stays busy only if their bytes are spread over the whole stage. But
     * with two stages, what is requested must arrive within this one. */
    static constexpr int REQUESTING_GROUPS = !PieceFeed::LOADS_TO_LDS ? GROUPS - 1
                                             : STAGES > 2             ? GROUPS
                                             : GROUPS >= 8            ? GROUPS - 2
                                                                      : GROUPS - 1;

    /* A request's share of a stage's time: scales take little. */
    static constexpr int turns_of(int request) {
        bool scales = request < A_REQUESTS ? request < ScaleFeed::REQUESTS
                                           : (request - A_REQUESTS) % Step::LOADS < Step::SCALE_LOADS;
        return scales ? 1 : 3;
    }

    static constexpr int requests_before(int mfma) {
        int turn = 1, all_turns = turn, count = 0; /* the first turn is for prepare_requests() */
        for (int i = 0; i < REQUESTS; i++)
            all_turns += turns_of(i);
        int due = SCHEDULE.due_before(mfma, all_turns, REQUESTS, REQUESTING_GROUPS);
        while (count < REQUESTS && turn < due)
            turn += turns_of(count++);
        return count;
    }

    /* The same, evaluated once for each MFMA, which saves seconds of compiling. */
    template <int INDEX> static constexpr int REQUESTS_BEFORE = requests_before(INDEX);

    /* The delivery follows this MFMA, early enough for a long stage's writes to land before the barrier. */
    static constexpr int DELIVERY =
        LAST_GROUP - LEAD - 1 - (PieceFeed::LOADS_TO_LDS ? min(LAST_GROUP / 8, 5) : 0);
    static_assert(STAGES > 2 || requests_before(DELIVERY + 1) >=
                                    (PieceFeed::LOADS_TO_LDS ? ScaleFeed::REQUESTS : A_REQUESTS),
                  "what is delivered must have been requested");

    /* What a stage does for later ones, after one of its MFMAs. */
    template <int SLOT, int AFTER, class Backlog> METHOD void work_ahead(Backlog &backlog) {
        constexpr int REQUESTED = (SLOT + STAGES - 1) % STAGES, NEXT = (SLOT + 1) % STAGES;
        constexpr int FIRST = REQUESTS_BEFORE<AFTER>,
                      FIRST_STEP = SCHEDULE.steps_before(AFTER, Backlog::STEPS);
        constexpr int PREPARATION = REQUESTS_BEFORE<GROUP_OPERANDS> ? 0 : GROUP_OPERANDS - 1;
        if constexpr (AFTER == PREPARATION)
            prepare_requests<REQUESTED>();
        if constexpr (REQUESTS_BEFORE<AFTER + 1> != FIRST)
            repeat<REQUESTS_BEFORE<AFTER + 1> - FIRST>([&](auto i)
                                                           INLINE { request<REQUESTED, FIRST + i>(); });
        if constexpr (AFTER == max(DELIVERY, 2) - 2 && !ScaleFeed::ALWAYS_REGULAR)
            scale_feed.template deliver_irregular<NEXT>();
        if constexpr (AFTER == DELIVERY)
            deliver_regular<NEXT>(next_block - (STAGES - 2) * STAGE_BLOCKS);
        if constexpr (Backlog::STEPS > 0)
            repeat<SCHEDULE.steps_before(AFTER + 1, Backlog::STEPS) - FIRST_STEP>(
                [&](auto i) INLINE { backlog.template step<FIRST_STEP + i>(); });
        if constexpr (AFTER == MFMAS - 1 - LEAD / 2)
            advance();
    }

    /* The block of a draining stage. */
    METHOD u32 drained_block(int slot) const {
        return next_block - (STAGES - 1 - slot) * STAGE_BLOCKS;
    }

    /* A DRAINING stage requests nothing, since all that follow it are already on their way. */
    template <int SLOT, bool DRAINING, class Backlog>
    METHOD void run_stage(WaveSums &sums, Backlog &backlog) {
        constexpr bool FOLLOWS_JOIN = DRAINING || SLOT == 0, HAS_NEXT = !DRAINING || SLOT + 2 < STAGES;
        constexpr int NEXT = (SLOT + 1) % STAGES;
        if constexpr (LEAD && FOLLOWS_JOIN) {
            prepare_in_place<SLOT, 0>();
            pad_before_mfmas();
        }
        repeat<MFMAS>([&](auto index) INLINE {
            constexpr int AT = index; /* arithmetic on a constant<> is slow to compile */
            constexpr int GROUP = AT / GROUP_MFMAS, IN_GROUP = AT % GROUP_MFMAS, READY = AT + LEAD;
            if constexpr (READY % GROUP_MFMAS == 0 && (READY < MFMAS || HAS_NEXT)) {
                if constexpr (READY == LAST_GROUP && HAS_NEXT) {
                    if (DRAINING)
                        deliver<NEXT>(drained_block(SLOT + 1));
                    await_stage<DRAINING ? (STAGES - 2 - SLOT) * REQUESTS
                                         : (STAGES - 2) * REQUESTS + requests_before(AT)>();
                } else {
                    wait_for_lds(); /* one wait a group, where the compiler would have one an operand */
                }
                if constexpr (IN_PLACE)
                    prepare_in_place<(READY < MFMAS ? SLOT : NEXT), READY / GROUP_MFMAS % GROUPS>();
                if constexpr (IN_PLACE && !LEAD)
                    pad_before_mfmas();
            }
            if constexpr (AT == LAST_GROUP - LEAD / 2 && HAS_NEXT)
                bare_barrier();
            schedule_fence();
            constexpr bool MAY_BE_LAST = AT == MFMAS - 1 && (DRAINING || SLOT == STAGES - 1);
            multiply<SLOT, AT / N_FRAGMENTS, AT % N_FRAGMENTS, MAY_BE_LAST>(sums);
            if (IN_GROUP < GROUP_OPERANDS && (AT < LAST_GROUP || HAS_NEXT))
                read<(AT < LAST_GROUP ? SLOT : NEXT)>((GROUP + 1) % GROUPS, IN_GROUP);
            if constexpr (!DRAINING)
                work_ahead<SLOT, AT>(backlog);
        });
    }

    template <int SLOT> METHOD void drain(WaveSums &sums) {
        if (drained_block(SLOT) >= end_block)
            return;
        NoBacklog none;
        run_stage<SLOT, true>(sums, none);
        if constexpr (SLOT + 2 < STAGES)
            drain<SLOT + 1>(sums);
    }

    /* Requests the first stages, and zeroes the sums while the loads queue. What comes between this and run()
     * also hides behind them. */
    METHOD void start(Own &own) {
        repeat<STAGES - 1>([&](auto slot) INLINE {
            prepare_requests<slot>();
            repeat<REQUESTS>([&](auto i) INLINE {
                if constexpr (slot > 0 || i < ScaleFeed::REQUESTS || i >= A_REQUESTS)
                    request<slot, i>();
                if constexpr (slot == STAGES - 2 && i >= A_REQUESTS)
                    own.template clear<i - A_REQUESTS, WEIGHT_REQUESTS>();
                schedule_fence();
            });
            advance();
        });
        memory_order_fence();
    }

    /* The loop takes whole turns of the slots. With an exit after each stage, clang loses count of the loads
     * in flight, and spills. */
    template <class Backlog> METHOD void run(WaveSums &sums, Backlog &backlog) {
        schedule_fence();
        deliver<0>(drained_block(0));
        await_stage<(STAGES - 1) * REQUESTS>();
        bare_barrier();
        UNROLL for (int i = 0; i < GROUP_OPERANDS; i++) read<0>(0, i);
        if constexpr (LEAD > 0) {
            wait_for_lds();
            prepare_in_place<0, 0>();
        }
        NO_UNROLL while (next_block < end_block) {
            repeat<STAGES>([&](auto i) INLINE { run_stage<i, false>(sums, backlog); });
        }
        drain<0>(sums);
        if (PieceFeed::LOADS_TO_LDS)
            wait_for_memory<0>(); /* nothing may land in LDS that another workgroup has taken over */
    }
};

/* A workgroup computes a tile of HEIGHT rows and WIDTH columns. A bf16 product has no scales to feed. */
template <u32 HEIGHT, u32 WIDTH, template <u32> class PieceFeed, template <u32> class ScaleFeed, class Tile,
          class Backlog = NoBacklog>
DEVICE void pipeline_tile(const Tile &tile, Backlog &&backlog = {}) {
    typedef conditional<BF16_PRODUCT, NoFeed<HEIGHT>, ScaleFeed<HEIGHT>> Scales;
    WaveTile<HEIGHT, WIDTH / WAVES> own(tile.first_column);
    Pipeline<HEIGHT, WIDTH / WAVES, PieceFeed<HEIGHT>, Scales> pipeline(tile);
    pipeline.start(own);
    auto multiply = [&]() INLINE {
        own.pin_sums();
        pipeline.run(own.sums, backlog);
        own.pin_sums();
        backlog.flush();
    };
    /* A wide wave has no registers in which to keep its bias during the loop. */
    constexpr bool BIAS_FIRST = WIDTH / WAVES <= 64;
    if constexpr (!BIAS_FIRST)
        multiply();
    auto epilogue = own.epilogue_for(tile);
    if constexpr (BIAS_FIRST)
        multiply();
    own.write(epilogue, tile, backlog);
}

#endif
