/* Files of shapes, as users have them: tables and logs (docs/configs.md). */
#ifndef TUNER_SHAPE_FILE_H
#define TUNER_SHAPE_FILE_H

#include "problem/shape.h"

/* Appends them. A shape's operation is 0 where the file does not give one. It decodes `contents` in place. */
bool parse_shape_file(text *contents, const char *path, shape_list *shapes, failure *why);

void read_shape_file(const char *path, shape_list *shapes);

#endif
