/* Counts the shapes that missed the table, without locks and in bounded memory. */
#ifndef MXFP4_MISSES_H
#define MXFP4_MISSES_H

#include "call.h"

typedef struct mxfp4_misses mxfp4_misses;

/* NULL without memory. Release it with free(). */
mxfp4_misses *mxfp4_misses_create(size_t capacity);

void mxfp4_misses_count(mxfp4_misses *misses, const mxfp4_shape *shape);

mxfp4_status mxfp4_misses_write(mxfp4_misses *misses, char *text, size_t text_bytes, size_t *needed);

#endif
