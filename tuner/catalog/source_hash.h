/* What a kernel's source means, as a hash: comments and layout are no part of it. */
#ifndef TUNER_SOURCE_HASH_H
#define TUNER_SOURCE_HASH_H

#include "support/support.h"

/* Appends the source without comments, and with only the white space that separates tokens or ends a
 * directive. Each directive gets a line of its own. */
void normalize_source(const char *source, text *out);

/* Covers the file and all that it includes from its own folder or from `include_folder`. */
uint64_t hash_source(const char *path, const char *include_folder);

#endif
