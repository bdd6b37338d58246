/* The workgroup's local memory: bounds, taint, races and bank conflicts. */
#ifndef SIM_LDS_H
#define SIM_LDS_H

#include "transfer.h"

void lds_begin_launch(machine *m);
void lds_begin_workgroup(lds_state *lds);

/* Both belong to the operation that the wave issued last on its counter. */
void lds_read(wave *w, const lanes addresses, transfer *t);
void lds_write(wave *w, const lanes addresses, const transfer *t, counter which);

/* The extra cycles that an access loses to lanes that want different dwords of one bank. */
unsigned lds_bank_conflicts(const lanes addresses, const transfer *t, bool writes);

#endif
