/* From a tile's partial sums to C.
 *
 * LOCAL_PARTS warps in each of a cluster's RANKS workgroups hold sums for the same outputs. Each workgroup
 * owns some of the tile's columns, and has an inbox for them in shared memory, where a part is
 * [pair of rows][column][2]. It adds its own parts and then those of the following ranks, so the result does
 * not depend on timing. */
#ifndef SM_90_OUTPUT_H
#define SM_90_OUTPUT_H

#include "epilogue.h"
#include "work.h"

/* What one thread writes: two neighbouring columns, in every so-manyth pair of rows. */
template <class Rows> struct output_share {
    Rows to;
    unsigned from;
    int rows; /* from its first to the tile's last */
    column_pair columns;
};

/* TEAM threads, numbered from 0, finish a tile of HEIGHT x WIDTH. The workgroup's own parts are at offset
 * LOCAL in shared memory. The others follow them, unless they have a place APART. A workgroup owns a multiple
 * of STEP columns, which may leave the last ones none. */
template <int HEIGHT, int WIDTH, int RANKS, int LOCAL_PARTS, int TEAM, unsigned LOCAL = 0, unsigned APART = 0,
          unsigned STEP = 16>
struct tile_output {
    static constexpr unsigned OWNED = (WIDTH / STEP + RANKS - 1) / RANKS * STEP;
    static constexpr unsigned PITCH = (OWNED + 4) * 8; /* padded against bank conflicts */
    static constexpr unsigned PART_BYTES = HEIGHT / 2 * PITCH, PARTS = RANKS * LOCAL_PARTS;
    static constexpr unsigned LOCAL_BYTES = LOCAL_PARTS * PART_BYTES,
                              REMOTE = APART ? APART : LOCAL + LOCAL_BYTES;
    static constexpr unsigned END = REMOTE + (RANKS - 1) * LOCAL_BYTES;
    static constexpr unsigned ROW_PAIRS_AT_ONCE = TEAM / (OWNED / 2);
    static constexpr unsigned PASSES = (HEIGHT / 2 + ROW_PAIRS_AT_ONCE - 1) / ROW_PAIRS_AT_ONCE;

    DEVICE unsigned owner_of(unsigned column) {
        return RANKS == 1 ? 0 : column / OWNED;
    }

    DEVICE unsigned owned_columns(unsigned rank) {
        return smaller(OWNED, WIDTH - smaller(WIDTH, rank * OWNED));
    }

    /* One warp calls this, before the cluster's barrier that lets others send. */
    DEVICE void expect_sums(unsigned barrier, unsigned rank) {
        create_counting_barrier(barrier);
        sync_warp();
        if (elected())
            barrier_arrive_expecting(barrier, (PARTS - LOCAL_PARTS) * HEIGHT * 4 * owned_columns(rank));
    }

    /* Where a lane's sums for the 16 columns from `column` on go, in their owner's shared memory. */
    DEVICE unsigned place_of(unsigned rank, unsigned local_part, unsigned column) {
        unsigned lane = thread_index() % 32, owner = owner_of(column);
        unsigned parts =
            RANKS == 1 || owner == rank ? LOCAL : REMOTE + (rank + RANKS - 1 - owner) % RANKS * LOCAL_BYTES;
        return shared_base() + parts + local_part * PART_BYTES + lane % 4 * PITCH +
               (column - owner * OWNED + lane / 4) * 8;
    }

    /* `sums` are HEIGHT / 8 fragments of mma_bf16's d. */
    DEVICE void deliver(unsigned to, unsigned owner, unsigned rank, unsigned barrier, const float *sums) {
        if (RANKS == 1 || owner == rank) {
            UNROLL for (int i = 0; i < HEIGHT / 4; i++)
                store_shared_pair(to + i / 2 * 4 * PITCH + i % 2 * 64, sums[2 * i], sums[2 * i + 1]);
        } else {
            to = in_workgroup(to, owner);
            barrier = in_workgroup(barrier, owner);
            UNROLL for (int i = 0; i < HEIGHT / 4; i++)
                send_pair(to + i / 2 * 4 * PITCH + i % 2 * 64, sums[2 * i], sums[2 * i + 1], barrier);
        }
    }

    /* Every thread of the team calls this after its warp has delivered. */
    DEVICE void wait_for_sums(unsigned barrier) {
        sync_some<TEAM>(1);
        if (RANKS > 1)
            barrier_wait(barrier, 0);
    }

    /* Where add_parts finds a pair of rows, at a pair of the workgroup's own columns. */
    DEVICE unsigned parts_at(unsigned row, unsigned offset) {
        return shared_base() + row / 2 * PITCH + offset * 8;
    }

    /* The finished sums: two rows of one column, then of the next. */
    DEVICE void add_parts(float *sums, unsigned from, const bias_pair &bias) {
        UNROLL for (unsigned part = 0; part < PARTS; part++) {
            unsigned bits[4];
            load_shared_x4(bits,
                           from + (part < LOCAL_PARTS ? LOCAL : REMOTE - LOCAL_BYTES) + part * PART_BYTES);
            UNROLL for (int i = 0; i < 4; i++) sums[i] =
                part ? sums[i] + float_from_bits(bits[i]) : float_from_bits(bits[i]);
        }
        add_bias(sums, bias);
    }

    /* This needs no sums, so a kernel can do it while it waits for its operands. */
    template <class Tile> DEVICE auto share_out(const mxfp4_kernel_args &args, const Tile &tile) {
        unsigned row = thread_index() / (OWNED / 2) * 2, offset = thread_index() % (OWNED / 2) * 2;
        unsigned column = tile.first_column + tile.rank * OWNED + offset;
        bool idle = row >= 2 * ROW_PAIRS_AT_ONCE || offset >= owned_columns(tile.rank) || column >= args.n;
        auto to = rows_of_c(args, tile, row, column * output_bytes(args));
        return output_share<decltype(to)>{to, parts_at(row, offset),
                                          idle ? 0 : (int)smaller(HEIGHT, rows_left(args, tile)) - (int)row,
                                          find_columns(args, column)};
    }

    /* The loads of BATCH passes are in flight together. */
    template <unsigned BATCH, class Rows, typename Store>
    DEVICE void for_each_row(const output_share<Rows> &share, Store store) {
        constexpr unsigned PASS_ROWS = 2 * ROW_PAIRS_AT_ONCE;
        ROLLED for (unsigned first = 0; first < PASSES; first += BATCH) {
            float sums[BATCH][4];
            int left = share.rows - (int)(first * PASS_ROWS);
            UNROLL for (unsigned i = 0; i < BATCH; i++) {
                if (left > (int)(i * PASS_ROWS))
                    add_parts(sums[i], share.from + (first + i) * ROW_PAIRS_AT_ONCE * PITCH,
                              share.columns.bias);
            }
            UNROLL for (unsigned i = 0; i < 2 * BATCH; i++) {
                unsigned row = i / 2 * PASS_ROWS + i % 2;
                const float *four = sums[i / 2];
                if (left > (int)row) /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): tested above */
                    store(c_row_address(share.to, first * PASS_ROWS + row), four[i % 2], four[2 + i % 2]);
            }
        }
    }

    template <class Rows> DEVICE void store(const mxfp4_kernel_args &args, const output_share<Rows> &share) {
        store_columns(args, share.columns, [&](auto usual, auto store_pair) {
            for_each_row < !decltype(usual)::value ? 1 : PASSES<4 ? PASSES : 4>(share, store_pair);
        });
    }
};

#endif
