/* mxfp4-probe is linked to the built archive, so it checks and times the very thing that ships.
 * `mxfp4-tune check` and `mxfp4-tune bench` run it. */
#ifndef PROBE_H
#define PROBE_H

#include "device.h"
#include "timing.h"

typedef struct probe_options {
    int device;
    timing_method timing;
    long limit; /* bench: at most this many rows, evenly spaced; 0 for all */
    const char *vectors;
} probe_options;

/* Both return the process's exit status. */
int probe_check(const probe_options *options, const device_facts *facts, mxfp4_context *context);
int probe_bench(const probe_options *options, const device_facts *facts, mxfp4_context *context);

/* Tries what the kernels assume of the hardware, and names what fails. False if the archive relies on that.
 */
bool check_assumptions(int device, const device_facts *facts);

/* Exact data at a row's tuned shape. */
problem_spec spec_of_row(const mxfp4_row *row);

/* False for a row that another device's row, of the same shape, hides here. */
bool row_is_live(const mxfp4_context *context, const mxfp4_row *row);

#endif
