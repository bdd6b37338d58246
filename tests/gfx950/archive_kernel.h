/* Runs one of the archive's general kernels at any shape, whatever the library would have picked. */
#ifndef GFX950_ARCHIVE_KERNEL_H
#define GFX950_ARCHIVE_KERNEL_H

#include "context.h"

const char *general_kernel_name(const mxfp4_general *general);

/* `table` must outlive the context. */
mxfp4_status open_general_kernel(const mxfp4_general *general, mxfp4_single_table *table,
                                 mxfp4_context **context);

#endif
