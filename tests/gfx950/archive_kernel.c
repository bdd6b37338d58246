#include "archive_kernel.h"

const char *general_kernel_name(const mxfp4_general *general) {
    return mxfp4_builtin_table.kernels[general->kernel].name;
}

mxfp4_status open_general_kernel(const mxfp4_general *general, mxfp4_single_table *table,
                                 mxfp4_context **context) {
    mxfp4_make_single_table(table, &mxfp4_builtin_table.kernels[general->kernel], general->operation);
    return mxfp4_open_table(0, &table->table, context);
}
