/* The vector ALU. An opcode is a function of one lane's values; vector.c applies modifiers, EXEC and taint.
 */
#ifndef SIM_VECTOR_H
#define SIM_VECTOR_H

#include "core/wave.h"

/* A narrow source arrives zero-extended, a lane mask as 0 or 1, and a missing one as zero. */
struct lane_sources {
    const uint32_t *low[MAX_SOURCES], *high[MAX_SOURCES];
    uint32_t parameter;
};

struct lane_results {
    _Alignas(64) lanes low;
    lanes high, carry;
};

/* The families differ in what op_sel means. */
extern const family vector_alu; /* which half of each 16-bit operand */
extern const family packed_alu; /* which half feeds the low result; the function runs once for each half */
extern const family mixed_alu;  /* which half of each source that op_sel_hi makes an f16 */
extern const family packing;    /* which byte or half of the destination */
extern const family unpacking;  /* which byte or half of the source */

/* The value of an expression of a, b and c (as integers) or x, y and z (the same bits as floats). */
#define LANE_FUNCTION(name, ...)                                                                             \
    static void name(const lane_sources *in, lane_results *restrict out) {                                   \
        const uint32_t *first = in->low[0], *second = in->low[1], *third = in->low[2];                       \
        const uint32_t parameter = in->parameter;                                                            \
        EACH_LANE(lane) {                                                                                    \
            const uint32_t a = first[lane], b = second[lane], c = third[lane];                               \
            const float x = float_of(a), y = float_of(b), z = float_of(c);                                   \
            out->low[lane] = (uint32_t)(__VA_ARGS__);                                                        \
            (void)x, (void)y, (void)z, (void)parameter;                                                      \
        }                                                                                                    \
    }

/* The same on 64 bits, as statements that set `d` and perhaps `carry`. */
#define WIDE_FUNCTION(name, ...)                                                                             \
    static void name(const lane_sources *sources, lane_results *restrict out) {                              \
        const lane_sources in = *sources;                                                                    \
        EACH_LANE(lane) {                                                                                    \
            const uint64_t a = in.low[0][lane] | (uint64_t)in.high[0][lane] << 32;                           \
            const uint64_t b = in.low[1][lane] | (uint64_t)in.high[1][lane] << 32;                           \
            const uint64_t c = in.low[2][lane] | (uint64_t)in.high[2][lane] << 32;                           \
            uint64_t d, carry = 0;                                                                           \
            __VA_ARGS__;                                                                                     \
            out->low[lane] = (uint32_t)d, out->high[lane] = d >> 32, out->carry[lane] = carry;               \
            (void)a, (void)b, (void)c;                                                                       \
        }                                                                                                    \
    }

/* For lists whose entries are X(name, operand types, taint rule, body). */
#define DEFINE_LANE(name, operand_types, rule, ...) LANE_FUNCTION(name, __VA_ARGS__)
#define DEFINE_WIDE(name, operand_types, rule, ...) WIDE_FUNCTION(name, __VA_ARGS__)
#define LIST_VECTOR(name, operand_types, rule, ...) VECTOR_ROW(#name, operand_types, vector_alu, rule, name),

#define VECTOR_ROW(text, operand_types, kind, rule, function)                                                \
    {.name = (text), .types = (operand_types), .family = &(kind), .taint = TAINT_##rule, .lanes = (function)}

/* integer.c: what an opcode becomes under `clamp`, or NULL. */
const opcode *saturating_form(const opcode *op);
/* lanes.c: fills in `source_lane` from the DPP pattern. */
void prepare_dpp(instruction *in);

#endif
