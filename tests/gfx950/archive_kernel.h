/* Runs one of the archive's general kernels at any shape, whatever the library would have picked. */
#ifndef GFX950_ARCHIVE_KERNEL_H
#define GFX950_ARCHIVE_KERNEL_H

#include "context.h"

const char *general_kernel_name(const mxfp4_general *general);

/* `table` must outlive the context. */
mxfp4_status open_general_kernel(const mxfp4_general *general, mxfp4_single_table *table,
                                 mxfp4_context **context);

/* For the programs that make one call for the simulator to count. These end the process where they fail. */

_Noreturn void give_up(const char *reason);

/* The first general kernel whose name has `part`. */
const mxfp4_general *find_general(const char *part);

/* Opens the device, and a context with that kernel alone; or for NULL, with the archive's table. */
mxfp4_context *open_for_counting(const mxfp4_general *general, mxfp4_single_table *table);

#endif
