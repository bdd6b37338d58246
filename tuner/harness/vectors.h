/* The known answers in tests/vectors, which come from outside this project. */
#ifndef HARNESS_VECTORS_H
#define HARNESS_VECTORS_H

#include "verify.h"

/* The file FOLDER/NAME/FILE, which must have exactly that size. NULL on failure; see device_error(). */
void *read_vector(const char *folder, const char *name, const char *file, size_t bytes);

/* Every GEMM vector, for one of the three MXFP4 operations. */
verdict check_vectors(mxfp4_context *context, uint32_t operation, const char *folder);

#endif
