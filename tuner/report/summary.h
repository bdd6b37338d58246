/* The figures that sum up a result, and the table that ends a tune. */
#ifndef TUNER_SUMMARY_H
#define TUNER_SUMMARY_H

#include "catalog/catalog.h"
#include "store/results.h"

/* The least that a call must move, and compute. An expert layer reads the experts that the timed routings
 * choose on average. */
double shape_bytes(const shape *size);
double shape_flops(const shape *size);

/* What a kind's sizes are called, in the order of mxfp4_sizes_text: "M,N,K". */
const char *size_labels(mxfp4_kind kind, const char *separator, char labels[MXFP4_SHAPE_TEXT_BYTES]);

typedef struct time_floor {
    double microseconds; /* 0 where the device's peaks are unknown */
    const char *bound;   /* "bandwidth" or "compute" */
} time_floor;

roofline peaks_of(const catalog *target, const result *row);
time_floor floor_of(const catalog *target, const result *row);

/* The default's time over the winner's; 0 where either is missing. */
double gain_of(const result *row);

/* A batch-invariant winner's time over an ordinary call's; 0 for other rows. */
double invariance_cost_of(const result *row);

typedef struct geometric_mean {
    double log_sum;
    size_t count;
} geometric_mean;

void mean_add(geometric_mean *mean, double value); /* skips what is not positive */
double mean_value(const geometric_mean *mean);     /* 0 where it is empty */

void print_summary(const catalog *target, const result_list *rows);

#endif
