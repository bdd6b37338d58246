/* Times kernels that serve any shape over many shapes, for `mxfp4-tune fit`. It only screens, and names no
 * winners. First it explores, with the guided search, and a pool of kernels grows as fast as the compilers
 * allow. Then it fits what it has, and times the kernels that the fit would choose wherever they might run.
 * A --prior survey takes the place of exploring, for the operations that it has.
 */
#ifndef TUNER_SURVEY_H
#define TUNER_SURVEY_H

#include "device_worker.h"

enum { SURVEY_TRIALS = 36 }; /* a shape, where the config gives no number */

/* Of the config's shapes, into FOLDER/journal.csv, within the config's budget counted from `start`. Returns
 * how many timings it added. */
size_t survey_shapes(device_worker *device, const char *folder, double start);

#endif
