/* The block-scaled formats on gfx950, on 16 x 16 MFMAs with B as the first operand.
 *
 * B goes straight to the registers of the one wave, of WAVES_N, that has those columns. They all need A: each
 * loads and widens its share of the rows, and they swap shares through LDS in lane order. Two buffers
 * alternate, so one barrier a step is enough.
 *
 * Loads run DEPTH steps of 128 k ahead. Past a wave's share of K they give zeros, which add nothing. K is
 * split between WAVES_K waves, which add up in LDS, and SPLIT_K workgroups, which a second launch adds up.
 * Both orders are fixed. */
#include "dense_tile.h"
#include "scaled_operands.h"

constexpr u32 FRAGMENTS_M = TILE_M / 16, FRAGMENTS_N = TILE_N / 16 / WAVES_N; /* of a wave */
constexpr u32 LOADED_M = FRAGMENTS_M / WAVES_N;
constexpr u32 COLUMN_SCALES = SCALES_COLUMNS && GROUP_ROWS == 1 ? 4 : 1; /* for a lane's four columns */
static_assert(LOADED_M * WAVES_N == FRAGMENTS_M && FRAGMENTS_N * WAVES_N * 16 == TILE_N, "uneven shares");

typedef f32x4 Totals[FRAGMENTS_M][FRAGMENTS_N];

/* What a lane loads for one step, as memory holds it. */
struct Step {
    Run<A_TYPE> a[LOADED_M];
    Run<B_TYPE> b[FRAGMENTS_N];
    u32 a_scales[LOADED_M], b_scales[FRAGMENTS_N][COLUMN_SCALES];
};

/* A lane's part of 16 rows of A, ready to multiply. */
struct Rows {
    Run<MMA_TYPE> values;
    float scale;
};

/* A wave's place in its workgroup. */
struct Place {
    u32 wave_n, wave_k;

    METHOD u32 column(u32 fragment) const {
        return (wave_n * FRAGMENTS_N + fragment) * 16;
    }
};

DEVICE u32 lane_row() {
    return lane_index() % 16;
}

DEVICE u32 lane_quad() {
    return lane_index() / 16;
}

struct Loader {
    Place at;
    ValueReader<A_TYPE> a;
    ValueReader<B_TYPE> b;
    ScaleReader<A_SCALE, 1> a_scales;
    ScaleReader<B_SCALE, GROUP_ROWS> b_scales;
    u32 steps, first_k, end_k;

    METHOD Loader(const mxfp4_kernel_args &args, const DenseTile<> &tile, Place at)
        : at(at), a(args.a, args.a_stride, tile.rows.first, args.m),
          b(args.b, args.b_stride, tile.first_column, args.n),
          a_scales(args.a_scale, args.a_scale_row_stride, args.a_scale_group_stride, tile.rows.first, args.m),
          b_scales(args.b_scale, args.b_scale_row_stride, args.b_scale_group_stride, tile.first_column,
                   args.n),
          steps(ceil_div(args.k, STEP_K * WAVES_K * SPLIT_K)),
          first_k((tile.share * WAVES_K + at.wave_k) * steps * STEP_K),
          end_k(min(first_k + steps * STEP_K, args.k)) {}

    METHOD Step read(u32 index) const {
        u32 step_k = first_k + index * STEP_K, lane_k = step_k + lane_quad() * RUN_K;
        Step step;
        UNROLL for (u32 i = 0; i < LOADED_M; i++) {
            u32 row = (at.wave_n * LOADED_M + i) * 16 + lane_row();
            step.a[i] = a.read(row, lane_k, end_k);
            step.a_scales[i] = a_scales.read(row, step_k, end_k);
        }
        UNROLL for (u32 j = 0; j < FRAGMENTS_N; j++) {
            step.b[j] = b.read(at.column(j) + lane_row(), lane_k, end_k);
            /* A folded scale belongs with the lane's values, any other with its sums. */
            UNROLL for (u32 e = 0; e < COLUMN_SCALES; e++) {
                step.b_scales[j][e] = FOLDS_SCALES
                                          ? b_scales.read(at.column(j) + lane_row(), lane_k, end_k)
                                          : b_scales.read(at.column(j) + lane_quad() * 4 + e, step_k, end_k);
            }
        }
        return step;
    }
};

struct SharedRows {
    u32x4 values[FRAGMENTS_M][Run<MMA_TYPE>::VECTORS][WAVE];
    float scales[FRAGMENTS_M][WAVE];

    METHOD void put(u32 fragment, const Rows &rows) {
        UNROLL for (u32 v = 0; v < rows.values.VECTORS; v++) {
            values[fragment][v][lane_index()] = rows.values.vectors[v];
        }
        if constexpr (SCALES_ROWS)
            scales[fragment][lane_index()] = rows.scale;
    }

    METHOD Rows get(u32 fragment) const {
        Rows rows;
        UNROLL for (u32 v = 0; v < rows.values.VECTORS; v++) {
            rows.values.vectors[v] = values[fragment][v][lane_index()];
        }
        rows.scale = SCALES_ROWS ? scales[fragment][lane_index()] : 1;
        return rows;
    }
};

DEVICE void add_product(f32x4 &total, const Rows &a, const Run<MMA_TYPE> &b,
                        const float (&b_scales)[COLUMN_SCALES]) {
    if constexpr (FOLDS_SCALES) {
        total = multiply_runs(b, a.values, total);
    } else {
        /* One element at a time: v_pk_fma_f32 is reported to drop terms when it broadcasts an operand. */
        f32x4 sums = multiply_runs(b, a.values, f32x4{});
        UNROLL for (u32 e = 0; e < 4; e++) {
            total[e] = __builtin_fmaf(sums[e], a.scale * b_scales[e % COLUMN_SCALES], total[e]);
        }
    }
}

DEVICE void multiply_step(Totals &totals, const Step &step, Place at, u32 index) {
    static SHARED SharedRows buffers[WAVES_K][2];
    SharedRows &shared = buffers[at.wave_k][index % 2];
    auto own_rows = [&](u32 i) INLINE {
        return Rows{widen<A_TYPE, A_SCALE>(step.a[i], 0), decode_scale<A_SCALE>(step.a_scales[i])};
    };
    if constexpr (WAVES_N > 1) {
        UNROLL for (u32 i = 0; i < LOADED_M; i++) shared.put(at.wave_n * LOADED_M + i, own_rows(i));
        barrier();
    }
    Run<MMA_TYPE> b[FRAGMENTS_N];
    float b_scales[FRAGMENTS_N][COLUMN_SCALES];
    UNROLL for (u32 j = 0; j < FRAGMENTS_N; j++) {
        b[j] = widen<B_TYPE, B_SCALE>(step.b[j], step.b_scales[j][0]);
        UNROLL for (u32 e = 0; e < COLUMN_SCALES; e++) b_scales[j][e] =
            decode_scale<B_SCALE>(step.b_scales[j][e]);
    }
    UNROLL for (u32 i = 0; i < FRAGMENTS_M; i++) {
        Rows a = WAVES_N > 1 ? shared.get(i) : own_rows(i);
        UNROLL for (u32 j = 0; j < FRAGMENTS_N; j++) add_product(totals[i][j], a, b[j], b_scales[j]);
    }
}

DEVICE void multiply_share(Totals &totals, const Loader &loader) {
    Step ring[DEPTH];
    UNROLL for (u32 d = 0; d < DEPTH; d++) {
        ring[d] = loader.read(d);
        schedule_fence();
    }
    /* A test before the loop would draw some of those loads after it, and so out of order. */
    NO_UNROLL for (u32 first = 0;; first += DEPTH) {
        UNROLL for (u32 d = 0; d < DEPTH; d++) {
            multiply_step(totals, ring[d], loader.at, first + d);
            schedule_fence();
            ring[d] = loader.read(first + d + DEPTH);
            schedule_fence();
        }
        if (first + DEPTH >= loader.steps)
            break;
    }
    UNROLL for (auto &row : totals) UNROLL for (f32x4 &total : row) pin(total);
}

/* Leaves the sum over the workgroup's waves of K in the first of them. */
DEVICE void add_waves(Totals &totals, Place at) {
    static SHARED f32x4 others[max(WAVES_K - 1, 1)][WAVES_N][FRAGMENTS_M * FRAGMENTS_N][WAVE];
    if (at.wave_k > 0) {
        UNROLL for (u32 f = 0; f < FRAGMENTS_M * FRAGMENTS_N; f++) {
            others[at.wave_k - 1][at.wave_n][f][lane_index()] = totals[f / FRAGMENTS_N][f % FRAGMENTS_N];
        }
    }
    barrier();
    if (at.wave_k > 0)
        return;
    UNROLL for (u32 f = 0; f < FRAGMENTS_M * FRAGMENTS_N; f++) {
        UNROLL for (u32 wave = 1; wave < WAVES_K; wave++) {
            totals[f / FRAGMENTS_N][f % FRAGMENTS_N] += others[wave - 1][at.wave_n][f][lane_index()];
        }
    }
}

DEVICE void store_totals(const DenseTile<> &tile, Totals &totals, Place at) {
    MatrixOutput<> output = tile.output();
    Epilogue<FRAGMENTS_N> epilogue(
        tile, [&](int j) INLINE { return tile.first_column + at.column(j) + lane_quad() * 4; });
    UNROLL for (u32 i = 0; i < FRAGMENTS_M; i++) epilogue.finish(output, 16 * i + lane_row(), totals[i]);
}

KERNEL(, WAVES_N * WAVES_K * WAVE) {
    DenseTile<> tile(args, WAVES_K * STEP_K / BLOCK_K);
    Place at = {wave_index() % WAVES_N, wave_index() / WAVES_N % WAVES_K};
    Totals totals = {};
    multiply_share(totals, Loader(args, tile, at));
    if (WAVES_K > 1)
        add_waves(totals, at);
    if (at.wave_k == 0)
        store_totals(tile, totals, at);
}
