/* Runs GEMM kernels from AMD's aiter on the simulator. They were written by others and tried on the real
 * chip, so a right answer from them is evidence that the simulator agrees with it. */
#ifndef SIM_AITER_H
#define SIM_AITER_H

#include "clock/profile.h"

typedef struct {
    enum { AITER_FP4, AITER_FP8 } format;
    unsigned tile_m, tile_n;
    unsigned m, n, k; /* K is a multiple of 256, and N of 32 (fp4) or 128 (fp8) */
} aiter_gemm;

typedef struct {
    sim_counts counts;
    size_t wrong; /* elements that differ from the exact result, rounded to bf16 */
} aiter_outcome;

/* Loads the kernel from `folder`, and runs it on seeded random codes and scales. See sim_message on failure.
 */
sim_status aiter_run(const char *folder, const aiter_gemm *gemm, aiter_outcome *outcome);

/* aiter's tuner times a kernel on this many copies of its buffers in turn (perftest, in test_common.py). */
enum { AITER_COPIES = 101 };

sim_status aiter_load(const char *folder, const aiter_gemm *gemm, sim_module **module);
/* Profiles an fp4 kernel for the clock, on zeros. */
sim_status aiter_profile(sim_module *module, const aiter_gemm *gemm, bool a_is_cached,
                         launch_profile *profile);

#endif
