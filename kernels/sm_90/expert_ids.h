/* From a slot, which is one of a token's top_k choices, to its expert on this device. */
#ifndef SM_90_EXPERT_IDS_H
#define SM_90_EXPERT_IDS_H

#include "moe_abi.h"
#include "numbers.h"

constexpr unsigned NO_EXPERT = ~0U;

DEVICE unsigned slot_count(const mxfp4_moe_kernel_args &args) {
    return args.tokens * args.top_k;
}

/* An id on its way from memory. Loads overlap only while nothing tests their results. */
struct loaded_id {
    unsigned low, high;
};

DEVICE loaded_id request_id(const mxfp4_moe_kernel_args &args, unsigned slot, unsigned end) {
    bool wide = args.options & OPTION_IDS_64;
    const unsigned char *from = args.ids + (slot << (wide ? 3 : 2));
    loaded_id id = {NO_EXPERT, 0};
    if (slot < end)
        load_global<1>(&id.low, from);
    if (slot < end && wide)
        load_global<1>(&id.high, from + 4);
    return id;
}

/* The id before the expert map; NO_EXPERT for one out of range, and past the end. */
DEVICE unsigned checked_id(const mxfp4_moe_kernel_args &args, loaded_id id) {
    return id.low < args.id_limit && !id.high ? id.low : NO_EXPERT;
}

DEVICE unsigned load_id(const mxfp4_moe_kernel_args &args, unsigned slot) {
    return checked_id(args, request_id(args, slot, slot_count(args)));
}

DEVICE unsigned local_expert(const mxfp4_moe_kernel_args &args, unsigned id) {
    unsigned expert = id;
    if (args.expert_map && id != NO_EXPERT)
        load_global<1>(&expert, args.expert_map + id);
    return expert < args.experts ? expert : NO_EXPERT;
}

#endif
