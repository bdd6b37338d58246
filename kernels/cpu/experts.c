/* The expert layer. Both products run panel.h's loop over a tile of one expert's slots.
 *
 *   _prepare   converts x for that loop, and its first workgroup also sorts the slots into tiles;
 *   (gate_up)  makes TILE_N columns of h for a tile, and leaves them converted likewise;
 *   _down      makes DOWN_TILE_N columns of each slot's result, in bf16;
 *   _combine   weights a token's results and adds them, in the order of its slots. */
#include "gate.h"
#include "output.h"
#include "panel.h"
#include "routing.h"

_Static_assert(TILE_N % BLOCK == 0, "a workgroup rounds whole blocks of h");

/* In the order of the workspace. */
typedef struct buffers {
    unsigned char *results; /* a row for each slot */
    a_block *x;             /* for each token */
    a_block *h;             /* for each slot */
    row_tile *tiles;
} buffers;

ALWAYS_INLINE buffers buffers_of(const mxfp4_moe_kernel_args *args) {
    buffers at = {.results = args->workspace};
    at.x = (a_block *)(at.results + (size_t)slot_count(args) * args->hidden * 2);
    at.h = at.x + (size_t)args->tokens * (args->hidden / BLOCK);
    at.tiles = (row_tile *)(at.h + (size_t)slot_count(args) * (args->intermediate / BLOCK));
    return at;
}

/* `codes` and `scales` hold a matrix of n x k for each expert. A row of `a` serves `slots_per_row` slots. */
ALWAYS_INLINE panel_task expert_task(const row_tile *rows, const unsigned char *codes,
                                     const unsigned char *scales, unsigned n, unsigned k, const a_block *a,
                                     unsigned slots_per_row) {
    unsigned blocks = k / BLOCK;
    size_t first_row = (size_t)rows->expert * n;
    panel_task task = {.rows = rows->count,
                       .codes = codes + packed_code_offset(first_row, 0, blocks),
                       .scales = scales + packed_scale_offset(first_row, 0, blocks),
                       .blocks = blocks,
                       .end_block = blocks};
    for (unsigned i = 0; i < rows->count; i++)
        task.a[i] = a + (size_t)(rows->rows[i] / slots_per_row) * blocks;
    return task;
}

ALWAYS_INLINE void prepare(const mxfp4_moe_kernel_args *args, const unsigned workgroup[3]) {
    buffers at = buffers_of(args);
    if (workgroup[0] == 0)
        sort_slots(args, at.tiles);
    unsigned first_token = workgroup[0] * PREPARE_ROWS, blocks = args->hidden / BLOCK;
    for (size_t token = first_token; token < at_most(first_token + PREPARE_ROWS, args->tokens); token++)
        for (unsigned block = 0; block < blocks; block++)
            a_block_from_bf16(args->x + token * args->x_stride + 2 * BLOCK * block,
                              OPTION_ROUNDING(args->options), &at.x[token * blocks + block]);
}

/* A panel of the gate (half 0) or of up (half 1), with its bias. `column` is h's. */
ALWAYS_INLINE void project(const mxfp4_moe_kernel_args *args, const panel_task *task, const row_tile *rows,
                           unsigned half, unsigned column, float sums[][PANEL]) {
    unsigned in_halves = half * args->intermediate + column, in_tiles = 2 * column + half * PANEL;
    output biased = {.bias = args->gate_up_bias, .columns = 2 * args->intermediate, .options = args->options};
    multiply_panel(task, args->options & OPTION_ROWS_HALVES ? in_halves : in_tiles, sums);
    add_bias(&biased, rows, in_halves, sums);
}

ALWAYS_INLINE void gate_up(const mxfp4_moe_kernel_args *args, const unsigned workgroup[3]) {
    buffers at = buffers_of(args);
    if (!at.tiles[workgroup[1]].count)
        return;
    tile work = locate_gathered(&at.tiles[workgroup[1]], args->intermediate, TILE_N, workgroup);
    panel_task task = expert_task(&work.rows, args->gate_up, args->gate_up_scale, 2 * args->intermediate,
                                  args->hidden, at.x, args->top_k);
    for (unsigned column = work.first_column; column < work.end_column; column += BLOCK) {
        uint16_t h[TILE_M][BLOCK];
        for (unsigned offset = 0; offset < BLOCK; offset += PANEL) {
            _Alignas(64) float sums[2][TILE_M][PANEL];
            for (unsigned half = 0; half < 2; half++)
                project(args, &task, &work.rows, half, column + offset, sums[half]);
            for (unsigned row = 0; row < task.rows; row++)
                apply_gate(args, sums[0][row], sums[1][row], &h[row][offset]);
        }
        for (unsigned row = 0; row < task.rows; row++)
            a_block_from_bf16(h[row], OPTION_ROUNDING(args->options),
                              &at.h[((size_t)work.rows.rows[row] * args->intermediate + column) / BLOCK]);
    }
}

ALWAYS_INLINE void down(const mxfp4_moe_kernel_args *args, const unsigned workgroup[3]) {
    buffers at = buffers_of(args);
    if (!at.tiles[workgroup[1]].count)
        return;
    tile work = locate_gathered(&at.tiles[workgroup[1]], args->hidden, DOWN_TILE_N, workgroup);
    panel_task task =
        expert_task(&work.rows, args->down, args->down_scale, args->hidden, args->intermediate, at.h, 1);
    output out = {at.results, 2 * (size_t)args->hidden, args->down_bias, args->hidden, args->options};
    for (unsigned column = work.first_column; column < work.end_column; column += PANEL) {
        _Alignas(64) float sums[TILE_M][PANEL];
        multiply_panel(&task, column, sums);
        finish_panel(&out, &work.rows, column, sums);
    }
}

ALWAYS_INLINE void combine_token(const mxfp4_moe_kernel_args *args, size_t token) {
    const unsigned char *results[MAX_TOP_K];
    float weights[MAX_TOP_K];
    unsigned count = 0;
    for (size_t slot = token * args->top_k; slot < (token + 1) * args->top_k; slot++)
        if (expert_of_slot(args, slot) != NO_EXPERT) {
            results[count] = buffers_of(args).results + slot * args->hidden * 2;
            weights[count++] = args->weights[slot];
        }
    for (size_t column = 0; column < args->hidden; column += PANEL) {
        float sums[PANEL] = {0};
        for (unsigned j = 0; j < count; j++)
            for (int i = 0; i < PANEL; i++)
                sums[i] += weights[j] * load_bf16(results[j], column + i);
        store_row(TYPE_BF16, sums, PANEL, args->y + token * args->y_stride + 2 * column);
    }
}

ALWAYS_INLINE void combine(const mxfp4_moe_kernel_args *args, const unsigned workgroup[3]) {
    unsigned first_token = workgroup[0] * PREPARE_ROWS;
    for (unsigned token = first_token; token < at_most(first_token + PREPARE_ROWS, args->tokens); token++)
        combine_token(args, token);
}

VECTORIZED_ENTRY(prepare)
VECTORIZED_ENTRY(gate_up)
VECTORIZED_ENTRY(down)
VECTORIZED_ENTRY(combine)

ENTRY_POINTS(ENTRY_POINT(_prepare, prepare_entry), ENTRY_POINT(, gate_up_entry),
             ENTRY_POINT(_down, down_entry), ENTRY_POINT(_combine, combine_entry));
