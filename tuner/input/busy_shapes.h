/* A server calls each layer with thousands of Ms. A winner serves from half its M to twice it, so
 * neighbouring Ms can share a search. */
#ifndef TUNER_BUSY_SHAPES_H
#define TUNER_BUSY_SHAPES_H

#include "misses.h"
#include "problem/shape.h"

typedef ARRAY_OF(mxfp4_tally) tally_list;

/* Appends the shapes, in their order. An octave of M in which one layer has more than `most_ms` different Ms
 * keeps only its busy ones and its largest, as in the library's record of misses. Returns how many Ms it left
 * out. */
size_t keep_busy_shapes(const tally_list *seen, size_t most_ms, shape_list *shapes);

#endif
