/* How a program gets the profiles of the library's own launches from the stand-in HIP library. */
#ifndef CLOCK_QUEUED_H
#define CLOCK_QUEUED_H

#include "profile.h"

/* The stand-in exports a function of this type and name, for dlsym. It profiles the kernels that wait in the
 * null stream, in place of running them, and returns how many there were, or -1 after printing why not.
 * With `routes`, those before the first that multiplies are run too, since they tell the rest where to read.
 */
typedef int sim_profile_queued_function(launch_profile *profiles, int capacity, bool routes);
#define SIM_PROFILE_QUEUED "mxfp4_sim_profile_queued"

#endif
