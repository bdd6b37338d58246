/* The one file that sees the generated table; the tuner links the rest of the library without it. */
#include "context.h"

#include "dispatch_table.h"

mxfp4_status mxfp4_open(int device, mxfp4_context **context) {
    return mxfp4_open_table(device, &mxfp4_builtin_table, context);
}
