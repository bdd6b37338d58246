/* A probe for each claim of assumptions.h. It is compiled with preloading, which only the last one uses. */
#include "assumptions.h"
#include "instructions.h"

DEVICE void report(u8 *verdicts, bool holds) {
    store(make_buffer(verdicts + group_x() * WAVE * 4, WAVE * 4), lane_index() * 4, holds ? PROBE_HOLDS : 0u);
}

#define PROBE(name)                                                                                          \
    DEVICE bool name##_holds(const mxfp4_kernel_args &args);                                                 \
    ENTRY_POINT(PROBE_THREADS) void probe_##name(const mxfp4_kernel_args args) {                             \
        report(args.workspace, name##_holds(args));                                                          \
    }                                                                                                        \
    DEVICE bool name##_holds([[maybe_unused]] const mxfp4_kernel_args &args)

constexpr u32 ALL_BYTES = PROBE_WORDS * 4, WAVE_BYTES = WAVE * sizeof(u32x4);

DEVICE u32 lane_offset() {
    return lane_index() * sizeof(u32x4);
}

/* Whether these are the input's four words from `offset`, with zeros from byte `end` on. */
DEVICE bool is_input(u32x4 words, u32 offset, u32 end) {
    bool same = true;
    UNROLL for (u32 i = 0; i < 4; i++) same &= words[i] == (offset + 4 * i < end ? offset / 4 + i + 1 : 0);
    return same;
}

PROBE(load_bounds) {
    constexpr u32 END = WAVE_BYTES / 2 + 8;
    buffer input = make_buffer(args.a_scale, END);
    u32x4 straddling = load<u32x4>(input, lane_offset());
    u32x4 masked = load<u32x4>(input, NOWHERE + lane_offset(), opaque(256));
    return is_input(straddling, lane_offset(), END) && is_input(masked, 0, 0);
}

PROBE(store_bounds) {
    constexpr u32 END = WAVE_BYTES / 2;
    u32x4 words = load<u32x4>(make_buffer(args.a_scale, ALL_BYTES), lane_offset());
    store(make_buffer(args.bias, END), lane_offset(), words);
    store(make_buffer(args.bias, END), NOWHERE + lane_offset(), ~words);
    wait_for_memory<0>();
    return is_input(load<u32x4>(make_buffer(args.bias, ALL_BYTES), lane_offset()), lane_offset(), END);
}

PROBE(lds_load) {
    constexpr u32 LDS_BYTES = 160 * 1024, TOP = LDS_BYTES - WAVE_BYTES;
    SHARED u8 lds[LDS_BYTES];
    buffer input = make_buffer(args.a_scale, ALL_BYTES);
    at<u32x4>(lds, TOP + lane_offset()) = u32x4{};
    barrier();
    load_to_lds(lds, TOP, input, lane_offset());
    load_to_lds(lds, 0, input, lane_offset(), opaque(WAVE_BYTES));
    wait_for_memory<1>();
    bool first = is_input(at<u32x4>(lds, TOP + lane_offset()), lane_offset(), ALL_BYTES);
    wait_for_memory<0>();
    return first & is_input(at<u32x4>(lds, lane_offset()), WAVE_BYTES + lane_offset(), ALL_BYTES);
}

PROBE(lds_load_bounds) {
    constexpr u32 END = WAVE_BYTES / 2;
    SHARED u8 lds[WAVE_BYTES];
    at<u32x4>(lds, lane_offset()) = ~u32x4{};
    barrier();
    bool masked = lane_index() % 2;
    load_to_lds(lds, 0, make_buffer(args.a_scale, END), masked ? NOWHERE : lane_offset());
    wait_for_memory<0>();
    return is_input(at<u32x4>(lds, lane_offset()), lane_offset(), masked ? 0 : END);
}

DEVICE float power_of_two(u32 biased_exponent) {
    return bits_as<float>(biased_exponent << 23);
}

/* Whether check(pair, scale, quotient) holds for every bf16 quotient from 2^lowest up to the one whose bits
 * are `last`, under a small, a middling and a large scale. The pair is the value, and then its negative. */
template <class Check> DEVICE bool for_all_quotients(int lowest, u32 last, Check check) {
    bool holds = true;
    NO_UNROLL for (u32 exponent = 14; exponent <= 240; exponent += 113) {
        NO_UNROLL for (u32 first = (127 + lowest) << 7; first <= last; first += WAVE) {
            u32 quotient = min(first + lane_index(), last), value = quotient + (exponent - 127) * 0x80;
            holds &= check(value * 0x10001 | 0x80000000, power_of_two(exponent), quotient);
        }
    }
    return holds;
}

PROBE(fp4_packing) {
    constexpr u32 UNDER_EIGHT = 0x40FF;
    return for_all_quotients(-4, UNDER_EIGHT, [](u32 pair, float scale, u32 quotient) INLINE {
        float q = bits_as<float>(quotient << 16);
        u32 code =
            (q > 0.25f) + (q >= 0.75f) + (q > 1.25f) + (q >= 1.75f) + (q > 2.5f) + (q >= 3.5f) + (q > 5);
        bool holds = true;
        repeat<4>([&](auto byte) INLINE {
            u32 others = ~(0xFFu << 8 * byte);
            holds &= pack_fp4<byte>(~0u, pair, scale) == (others | (code * 0x11 | 0x80) << 8 * byte);
        });
        return holds;
    });
}

PROBE(fp8_packing) {
    constexpr u32 LARGEST = 0x43E0, SMALLEST_NORMAL = 0x3C80;
    return for_all_quotients(-12, LARGEST, [](u32 pair, float scale, u32 quotient) INLINE {
        u32 normal = (quotient - SMALLEST_NORMAL + 0x80 + 7 + (quotient >> 4 & 1)) >> 4;
        u32 subnormal = __builtin_rintf(bits_as<float>(quotient << 16) * 512);
        u32 codes = (quotient >= SMALLEST_NORMAL ? normal : subnormal) * 0x101 | 0x8000;
        return pack_fp8<0>(~0u, pair, scale) == (0xFFFF0000 | codes) &&
               pack_fp8<1>(~0u, pair, scale) == (codes << 16 | 0xFFFF);
    });
}

PROBE(fp4_unpacking) {
    u32 code = lane_index() % 8, codes = (code * 0x11 | 0x80) << 24, exponent = lane_index() / 8 * 36;
    u32 halves = 0xC8643210 >> 4 * code & 15;
    float exact = float(halves) * 0.5f * (exponent ? power_of_two(exponent) : 0x1p-127f);
    u32 nans = unpack_fp4<3>(codes, power_of_two(255)) & 0x7FFF7FFF;
    return unpack_fp4<3>(codes, power_of_two(exponent)) ==
               ((bits_as<u32>(exact) >> 16) * 0x10001 | 1u << 31) &&
           (nans & 0xFFFF) > 0x7F80 && nans >> 16 > 0x7F80;
}

PROBE(bf16_rounding) {
    auto rounded = [](u32 bits) INLINE { return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16; };
    u32 subnormal = lane_index() << 14, normal = subnormal + 0x3F800000;
    return pack_bf16(bits_as<float>(subnormal), bits_as<float>(normal)) ==
           (rounded(subnormal) | rounded(normal) << 16);
}

/* `start` plus the product of two matrices of ones. */
template <int A_BYTE, int B_BYTE> DEVICE float scaled_ones(u32 a_scales, u32 b_scales, float start) {
    u32x4 ones = 0x22222222;
    pin(a_scales);
    pin(b_scales);
    f32x4 sums =
        mfma_scaled<MFMA_FP4, MFMA_FP4, A_BYTE, B_BYTE>(ones, a_scales, ones, b_scales, f32x4(start));
    pin(sums);
    return sums[0];
}

PROBE(mfma_scales) {
    constexpr u32 SCALES = 0x00 | 0xFE << 8 | 0x80 << 16 | 0xFFu << 24;
    float ends = scaled_ones<0, 1>(SCALES, SCALES, 0), twos = scaled_ones<2, 2>(SCALES, SCALES, 0);
    float nan_a = scaled_ones<3, 2>(SCALES, SCALES, 0), nan_b = scaled_ones<1, 3>(SCALES, SCALES, 0);
    return ends == 128 && twos == 512 && __builtin_isnan(nan_a) && __builtin_isnan(nan_b);
}

PROBE(mfma_sums) {
    u32 block = lane_index() / 16;
    return scaled_ones<0, 0>(127 + 4 * block, 122, 0x1p20f) == 0x1p20f + 0x1111;
}

/* The FP8 operand's run r of 16 values is 2^r, and its block b has scale 2^b. The FP4 one picks a run. */
PROBE(mfma_fp8) {
    u32 group = lane_index() / 16, one = 127, scale = 127 + group;
    u32x8 powers;
    UNROLL for (u32 i = 0; i < 8; i++) powers[i] = ((7 + i / 4 * 4 + group) << 3) * 0x01010101;
    pin(one);
    bool holds = true;
    UNROLL for (u32 run = 0; run < 8; run++) {
        u32x4 picks;
        UNROLL for (u32 i = 0; i < 4; i++) picks[i] = 2 * group + i / 2 == run ? 0x22222222 : 0;
        f32x4 sums = mfma_scaled<MFMA_FP4, MFMA_FP8, 0, 0>(picks, one, powers, scale, f32x4{});
        pin(sums);
        holds &= sums[0] == float(16 << (run + run / 2));
    }
    return holds;
}

PROBE(lane_swaps) {
    u32 lane = lane_index();
    auto holds = [&](u32x2 words, u32 size) INLINE {
        u32 even = (lane & ~size) + (lane & size ? WAVE : 0);
        return words[0] == even && words[1] == even + size;
    };
    u32x2 given = {lane, WAVE + lane}, by_16 = swap_lane_groups<16>(given),
          by_32 = swap_lane_groups<32>(given);
    return holds(by_16, 16) && holds(by_32, 32);
}

PROBE(sigmoid) {
    float x = float(lane_index()) * 0.31f, one = 1, infinity = __builtin_inff();
    pin(one);
    pin(infinity);
    float product = exp2(x) * exp2(1 - x), ratio = reciprocal(1 + x) * (1 + x);
    return __builtin_fabsf(product - 2) < 0x1p-18f && __builtin_fabsf(ratio - 1) < 0x1p-20f &&
           reciprocal(one) == 1 && reciprocal(infinity) == 0 && exp2(200 * one) == infinity &&
           exp2(-infinity) == 0;
}

ENTRY_POINT(PROBE_THREADS) void probe_preload(KERNEL_PARAMETERS) {
    report(workspace, !preload_was_stale({KERNEL_ARGUMENTS}));
}
