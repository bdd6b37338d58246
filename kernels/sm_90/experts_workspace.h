/* The workspace of experts.cu. */
#ifndef SM_90_EXPERTS_WORKSPACE_H
#define SM_90_EXPERTS_WORKSPACE_H

#include "pipeline_layout.h"
#include "routing.h"

/* The parts of the workspace after the records, in the order and with the sizes that experts.lua gives them.
 */
struct layer_workspace {
    unsigned char *x, *h;        /* prepared: x only where a launch does that, h by the first product */
    unsigned char *slot_results; /* bf16 [slot][hidden] */
};

DEVICE layer_workspace lay_out_workspace(const mxfp4_moe_kernel_args &args) {
    unsigned long long tiles = tile_count(args);
    layer_workspace parts;
    parts.x = args.workspace + (SORTS ? tiles * (4 * RECORD_WORDS) : 0);
    parts.h = parts.x + (PRODUCERS ? 0 : tiles * (divide_up(args.hidden, STAGE_K) * A_STAGE_BYTES));
    parts.slot_results = parts.h + tiles * (divide_up(args.intermediate, STAGE_K) * A_STAGE_BYTES);
    return parts;
}

#endif
