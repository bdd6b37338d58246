/* What the library and sm_90's kernels agree on beyond abi.h. It is apart so that other targets' measured
 * rows do not depend on it. */
#ifndef MXFP4_OVERLAP_H
#define MXFP4_OVERLAP_H

/* In mxfp4_kernel_args.options: the call may start before the stream's previous kernel ends. */
#define OPTION_OVERLAPS (1 << 17)

#endif
