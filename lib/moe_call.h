/* Turns the arguments of mxfp4_moe into a kernel's, or into the status that says what is wrong with them. */
#ifndef MXFP4_MOE_CALL_H
#define MXFP4_MOE_CALL_H

#include "shape.h"

/* Copies the caller's struct, which may have another size than ours. The shape's M saturates. */
mxfp4_status mxfp4_read_moe_shape(const mxfp4_moe_args *given, mxfp4_moe_args *args, mxfp4_shape *shape);

/* Checks the rest, for a kernel that needs `workspace_bytes`. It leaves kernel->tokens to each slab. */
mxfp4_status mxfp4_read_moe(const mxfp4_moe_args *args, uint32_t operation, uint64_t workspace_bytes,
                            mxfp4_moe_kernel_args *kernel);

#endif
