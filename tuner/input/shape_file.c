#include "shape_file.h"

#include "aiter.h"
#include "shape_csv.h"
#include "support/csv.h"
#include "support/system.h"

#include <stdlib.h>

/* A list of chosen Ms, such as a server's graph sizes, stays under MOST_CHOSEN_MS an octave. */
enum { FILE_MIB = 64, MOST_CHOSEN_MS = 64 };

static void keep_shapes(const tally_list *seen, bool is_log, bool is_traffic, const char *path,
                        shape_list *shapes) {
    shape_list kept = {0};
    size_t left_out = keep_busy_shapes(seen, is_traffic ? MXFP4_MS_AN_OCTAVE : MOST_CHOSEN_MS, &kept);
    if (is_log)
        remove_repeated_shapes(&kept);
    if (left_out)
        note("%s: %zu shapes share the search of a neighbouring M", path, left_out);
    for (size_t i = 0; i < kept.count; i++)
        APPEND(shapes, kept.items[i]);
    free(kept.items);
}

bool parse_shape_file(text *contents, const char *path, shape_list *shapes, failure *why) {
    if (!csv_decode(contents, path, why))
        return false;
    tally_list seen = {0};
    table_findings found = {0};
    failure cause;
    bool is_log = is_aiter_log(contents->items);
    bool valid = is_log ? read_aiter_log(contents->items, &seen, &found.foreign, &found.line, &cause)
                        : read_shape_csv(contents->items, &seen, &found, &cause);
    if (!valid && found.line)
        refuse(why, "%s:%zu: %s", path, found.line, cause.message);
    else if (!valid)
        refuse(why, "%s: %s", path, cause.message);
    else if (found.foreign && !seen.count)
        valid = refuse(
            why, "%s: none of its shapes is an MXFP4 product (aiter's a4w4) or a gated MXFP4 layer", path);
    else if (found.foreign)
        note("%s: left out %zu line%s in formats other than MXFP4", path, found.foreign,
             plural(found.foreign));
    if (valid)
        keep_shapes(&seen, is_log, is_log || found.counts_calls, path, shapes);
    free(seen.items);
    return valid;
}

void read_shape_file(const char *path, shape_list *shapes) {
    text contents = {0};
    failure why;
    if (!read_file(path, (size_t)FILE_MIB << 20, &contents, &why) ||
        !parse_shape_file(&contents, path, shapes, &why))
        fatal("%s", why.message);
    free(contents.items);
}
