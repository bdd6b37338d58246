/* A bias: its values on the host, and their encoding on the device. */
#ifndef HARNESS_BIAS_H
#define HARNESS_BIAS_H

#include "mxfp4.h"

#include <stdbool.h>

typedef struct bias_array {
    mxfp4_type type; /* default: no bias, so the values stay zero and `data` NULL */
    size_t count;
    double *values;
    void *data;
} bias_array;

/* With values of zero, for the caller to fill in. */
bool bias_create(bias_array *self, mxfp4_type type, size_t count);

/* Also rounds the values to the type. */
bool bias_upload(bias_array *self);
void bias_free(bias_array *self);

#endif
