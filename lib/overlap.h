/* Whether two of a call's arrays share memory. */
#ifndef MXFP4_OVERLAP_H
#define MXFP4_OVERLAP_H

#include "integers.h"

#include <stdbool.h>

/* Rows of `width` bytes, `stride` apart, from `start` to `end`. */
typedef struct footprint {
    uintptr_t start, end;
    uint64_t width, stride;
} footprint;

/* Empty for a null array. */
static inline footprint footprint_of_bytes(const void *array, uint64_t bytes) {
    return (footprint){(uintptr_t)array, array ? (uintptr_t)array + bytes : 0, bytes, bytes};
}

static inline footprint footprint_of_rows(const void *array, uint64_t rows, uint64_t width, uint64_t stride) {
    if (!array || rows <= 1 || stride == width)
        return footprint_of_bytes(array, rows * width);
    return (footprint){(uintptr_t)array, (uintptr_t)array + (rows - 1) * stride + width, width, stride};
}

static inline bool same_rows(footprint a, footprint b) {
    return a.start == b.start && a.end == b.end && a.stride == b.stride;
}

/* Arrays may lie in the gaps between each other's rows, as columns of one matrix do. Where both have gaps and
 * their strides differ, spans that meet count as overlapping. */
static inline bool overlap(footprint a, footprint b) {
    if (larger(a.start, b.start) >= smaller(a.end, b.end))
        return false;
    footprint first = a.start < b.start ? a : b, second = a.start < b.start ? b : a;
    if (first.stride <= first.width || (second.stride != first.stride && second.stride != second.width))
        return true;
    uint64_t shift = (second.start - first.start) % first.stride;
    return shift < first.width || shift + second.width > first.stride;
}

#endif
