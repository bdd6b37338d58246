/* A tune's results: those it found in its folder, and those it adds. Each new row goes to finished.csv at
 * once, so that none is lost before results.csv is replaced. Any thread may use it. */
#ifndef TUNER_RESULT_STORE_H
#define TUNER_RESULT_STORE_H

#include "device.h"
#include "input/config.h"
#include "results.h"

/* A row for this device, compiler and timing method, without a shape or a kernel. */
result blank_device_row(const config *settings, const device_facts *facts);

typedef struct result_store result_store;

result_store *store_open(const char *folder, const config *settings, const device_facts *facts);
void store_close(result_store *store);

/* The same, at a shape. */
result store_blank_row(const result_store *store, const shape *size);

/* Appends the shapes whose rows, for this device or for none, are stale or outdated. */
void store_stale_shapes(const result_store *store, shape_list *shapes);

typedef enum tuning_state {
    SHAPE_UNTUNED,
    SHAPE_UNFINISHED, /* it has a row, from a search that covered less than this one may */
    SHAPE_SETTLED
} tuning_state;

/* By what the folder held when the tune began. */
tuning_state store_state_of(const result_store *store, const shape *size);

/* The kernel that a row of the folder gives the shape on this device: its own row's, or a neighbouring M's.
 * NULL where there is none. */
configuration *store_incumbent(const result_store *store, const shape *size);

/* This device's row for the shape, if it has a current one. */
bool store_find(result_store *store, const shape *size, result *row);

/* The nearest Ms below and above that will have a row for this layer; 0 where there is none. */
void store_neighbours(const result_store *store, const shape *size, uint32_t *lower_m, uint32_t *higher_m);

/* Whether the archive will hold the kernel anyway. */
bool store_holds(result_store *store, const configuration *kernel);

/* Whether the kernel has passed the conformance cases in this run. */
bool store_conforms(result_store *store, const configuration *kernel);
void store_note_conformance(result_store *store, const configuration *kernel);

void store_add(result_store *store, const result *row);

/* Replaces results.csv and the header. Unless it is `complete`, a retune can be resumed. Returns false where
 * stale rows keep the header from being written. */
bool store_save(result_store *store, bool complete);

#endif
