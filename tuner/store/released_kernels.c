#include "released_kernels.h"

#include "catalog/cache.h"
#include "support/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RELEASE "kernels-0.1.0"

static void run_or_exit(const char *const words[]) {
    strings command = {0};
    for (; *words; words++)
        APPEND(&command, copy_string(*words));
    text output = {0};
    failure why;
    if (!run_command(&command, &output, &why))
        fatal("cannot unpack " RELEASE ", which older results are checked against: %s\n%s", why.message,
              output.items);
    strings_free(&command);
    free(output.items);
}

static void unpack(const char *root) {
    char *archive = format_string("%s/tuner/store/" RELEASE ".tar.gz", source_root());
    char *scratch = temporary_name(root);
    make_folders(scratch);
    run_or_exit((const char *const[]){"tar", "--force-local", "--no-same-owner", "-xzf", archive, "-C",
                                      scratch, NULL});
    if (rename(scratch, root) != 0) {
        if (errno != ENOTEMPTY && errno != EEXIST)
            fatal("cannot write %s: %s", root, strerror(errno));
        run_or_exit((const char *const[]){"rm", "-r", scratch, NULL}); /* another tuner was first */
    }
    free(scratch);
    free(archive);
}

catalog *open_released_catalog(void) {
    char *root = format_string("%s/" RELEASE, cache_folder());
    if (!file_exists(root))
        unpack(root);
    catalog *released = catalog_open(root);
    free(root);
    return released;
}
