/* What the gfx950 kernels take for granted, though no MI355X has confirmed it. assumptions.hip has a probe
 * for each, which `make check` runs first. Host code includes this too. */
#ifndef GFX950_ASSUMPTIONS_H
#define GFX950_ASSUMPTIONS_H

/* X(name, a part of the names of the kernels that rely on it, the claim) */
/* clang-format off */
#define GFX950_ASSUMPTIONS(X) \
    X(load_bounds, "", "a load past a buffer's end gives zeros") \
    X(store_bounds, "", "a store past a buffer's end is dropped") \
    X(lds_load, "", "loads into LDS reach all 160 KiB, and finish in order") \
    X(lds_load_bounds, "", "a load into LDS from past a buffer's end writes zeros") \
    X(fp4_packing, "", "packing to FP4 rounds to nearest even, and saturates") \
    X(fp8_packing, "", "packing to E4M3 rounds to nearest even") \
    X(fp4_unpacking, "", "unpacking FP4 is exact under scale 0, and gives NaN under scale 255") \
    X(bf16_rounding, "", "rounding to bf16 is to nearest even, and keeps subnormals") \
    X(mfma_scales, "", "an MFMA takes the chosen byte as its scale: 0 is 2^-127, and 255 is NaN") \
    X(mfma_sums, "", "an MFMA adds blocks of different scales without loss") \
    X(mfma_fp8, "", "against FP4, an MFMA takes 16 FP8 values a lane from each half of its K") \
    X(lane_swaps, "", "the permlane swaps trade odd groups of lanes for even ones") \
    X(sigmoid, "", "exp2 and the reciprocal are accurate, and saturate exactly") \
    X(preload, "_p1_", "every wave gets its launch's own preloaded arguments")
/* clang-format on */

/* A probe runs workgroups of one wave. In mxfp4_kernel_args, `a_scale` has PROBE_WORDS words, word i being
 * i + 1, and `bias` as many words of zero for it to write. Each thread writes a word of `workspace`, which is
 * PROBE_HOLDS where all was well. */
enum { PROBE_THREADS = 64, PROBE_WORDS = 512, PROBE_HOLDS = 1 };

#endif
