/* Version 0.1.0 gave its rows a source hash but no code hash. Compiling that version's kernels again recovers
 * it. kernels-0.1.0.tar.gz holds them: it is `git archive 767c8b3 kernels | gzip -9n`. */
#ifndef TUNER_RELEASED_KERNELS_H
#define TUNER_RELEASED_KERNELS_H

#include "catalog/catalog.h"

/* Unpacks them into the cache, the first time. The caller closes the catalog. */
catalog *open_released_catalog(void);

#endif
