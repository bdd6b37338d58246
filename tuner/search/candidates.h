/* The configurations worth trying at each shape, in the order of their estimates. */
#ifndef TUNER_CANDIDATES_H
#define TUNER_CANDIDATES_H

#include "input/config.h"
#include "worker/worker.h"

typedef struct candidate {
    configuration *kernel;
    float estimate_ns;
    bool wanted;   /* by its family and the config; the default and the incumbent are present regardless */
    bool over_cap; /* it needs too many partial sums */
    bool proposed, tried;
    bool fully_verified;
    candidate_status status; /* once tried */
    double microseconds;     /* by the screening round */
} candidate;

typedef struct candidate_set {
    shape size;
    ARRAY_OF(candidate) candidates;
    candidate *fallback;  /* the default: what the library runs without a row */
    candidate *incumbent; /* what a row of the table gives the shape so far, or NULL */
} candidate_set;

enum { BATCH_SHAPES = 16 };

/* Shapes of one layer, which share their weights on the device and their fixed-shape kernels. */
typedef struct batch {
    size_t count;
    candidate_set sets[BATCH_SHAPES];
    size_t point_count;
    configuration **described;
} batch;

/* How many of these sorted shapes make the first batch. */
size_t batch_length(const shape *shapes, size_t count);

batch *plan_batch(const config *settings, const shape *shapes, size_t count, uint32_t compute_units);
void batch_free(batch *planned);

/* Adds the kernel if it is missing, whatever the config allows. Pointers into the set do not survive that. */
void include_candidate(const config *settings, candidate_set *all, configuration *kernel,
                       uint32_t compute_units);

/* Makes the kernel, which may be NULL, the set's incumbent, and adds it if it is missing. */
void set_incumbent(const config *settings, candidate_set *all, configuration *kernel, uint32_t compute_units);

/* Asks for the default's code, and that of the `count` most promising others, when there is time. */
void prefetch_candidates(const candidate_set *all, size_t count);

/* Ends the program where some shape has no general kernel. */
void require_defaults(const catalog *target, const shape_list *shapes);

#endif
