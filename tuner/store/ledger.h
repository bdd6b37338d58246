/* A tune's results: those it found in its folder, and those it adds. Each new row goes to finished.csv at
 * once, so that none is lost before results.csv is replaced. Any thread may use it. */
#ifndef TUNER_LEDGER_H
#define TUNER_LEDGER_H

#include "device.h"
#include "input/config.h"
#include "results.h"

typedef struct ledger ledger;

ledger *ledger_open(const char *folder, const config *settings, const device_facts *facts);
void ledger_close(ledger *book);

/* A row for this device, compiler and timing method, without a kernel. */
result ledger_blank_row(const ledger *book, const shape *size);

/* Appends the shapes whose rows, for this device or for none, are stale or outdated. */
void ledger_stale_shapes(const ledger *book, shape_list *shapes);

/* Whether the shape needs no tuning, by what the folder held. */
bool ledger_is_settled(const ledger *book, const shape *size);

/* This device's row for the shape, if it has a current one. */
bool ledger_find(ledger *book, const shape *size, result *row);

/* The nearest Ms of the same pair that will have a row; 0 where there is none. */
void ledger_neighbours(const ledger *book, const shape *size, uint32_t *lower_m, uint32_t *higher_m);

/* Whether the archive will hold the kernel anyway. */
bool ledger_holds(ledger *book, const configuration *kernel);

/* Whether the kernel has passed the conformance cases in this run. */
bool ledger_conforms(ledger *book, const configuration *kernel);
void ledger_note_conformance(ledger *book, const configuration *kernel);

void ledger_add(ledger *book, const result *row);

/* Replaces results.csv and the header. Returns false where stale rows keep the header from being written. */
bool ledger_save(ledger *book, bool complete);

#endif
