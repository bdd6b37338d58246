/* What a worker process does on its device. Requests and replies are plain bytes, sent over a socket. */
#ifndef TUNER_TRIAL_H
#define TUNER_TRIAL_H

#include "catalog/family.h"
#include "conformance.h"
#include "device.h"
#include "timing.h"

typedef enum trial_kind {
    TRIAL_PREPARE, /* makes the problem `size`, on whose first rows the next three work */
    TRIAL_VERIFY,  /* `runs` runs on size.m rows, against the reference; several add hostile inputs */
    TRIAL_TIME,    /* one sample on size.m rows */
    TRIAL_DIGEST,  /* a hash of the first row's bits at size.m, on data where the order of summation shows */
    TRIAL_CONFORM, /* the conformance cases */
    TRIAL_QUANTIZER, /* those of mxfp4_quantize */
} trial_kind;

typedef struct trial_kernel {
    char name[KERNEL_NAME_BYTES];
    char symbols[MXFP4_MAX_LAUNCHES][KERNEL_NAME_BYTES + SUFFIX_BYTES];
    char path[4096];
    mxfp4_kernel kernel; /* its pointers are the receiver's to set */
    uint32_t operation, fixed_n, fixed_k;
} trial_kernel;

typedef struct trial_request {
    trial_kind kind;
    shape size;
    int runs;
    timing_method timing;
    double sample_us;
    conformance_depth depth;
    trial_kernel subject;
} trial_request;

typedef struct trial_reply {
    verdict verdict;
    double microseconds;
    uint64_t digest;
} trial_reply;

typedef struct trial_greeting {
    verdict verdict;
    int device_count;
    device_facts facts;
} trial_greeting;

trial_greeting trial_open(int device);
trial_reply trial_serve(const trial_request *request);

#endif
