// An engine's C++ extension: a shared object with the archive inside it.
#include <mxfp4.h>

#include <cstdio>

extern "C" int plugin_describe() {
    mxfp4_context *context = nullptr;
    mxfp4_status status = mxfp4_open(0, &context);
    std::printf("%s: %s\n", mxfp4_target(), status == MXFP4_OK ? "opened" : mxfp4_status_string(status));
    mxfp4_close(context);
    return 0;
}
