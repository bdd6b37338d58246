#include "archive_kernel.h"

#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *general_kernel_name(const mxfp4_general *general) {
    return mxfp4_builtin_table.kernels[general->kernel].name;
}

mxfp4_status open_general_kernel(const mxfp4_general *general, mxfp4_single_table *table,
                                 mxfp4_context **context) {
    mxfp4_make_single_table(table, &mxfp4_builtin_table.kernels[general->kernel], general->operation);
    return mxfp4_open_table(0, &table->table, context);
}

_Noreturn void give_up(const char *reason) {
    fprintf(stderr, "error: %s\n", reason);
    exit(1);
}

const mxfp4_general *find_general(const char *part) {
    for (size_t i = 0; i < mxfp4_builtin_table.general_count; i++)
        if (strstr(general_kernel_name(&mxfp4_builtin_table.generals[i]), part))
            return &mxfp4_builtin_table.generals[i];
    give_up("the archive has no general kernel of that name");
}

mxfp4_context *open_for_counting(const mxfp4_general *general, mxfp4_single_table *table) {
    device_facts facts;
    if (!device_open(0, &facts))
        give_up(device_error());
    mxfp4_context *context;
    mxfp4_status status = general ? open_general_kernel(general, table, &context) : mxfp4_open(0, &context);
    if (status != MXFP4_OK)
        give_up(mxfp4_status_string(status));
    return context;
}
