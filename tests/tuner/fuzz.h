#ifndef TESTS_TUNER_FUZZ_H
#define TESTS_TUNER_FUZZ_H

#include <stddef.h>
#include <stdint.h>

enum { FUZZED_PARSERS = 5 };

/* Returns a bit for each parser that accepted the input. */
unsigned fuzz_parsers(const uint8_t *bytes, size_t count);

#endif
