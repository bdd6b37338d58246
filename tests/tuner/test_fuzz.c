/* Seeded mutations of the files in seeds/, which needs no libFuzzer. */
#include "core/testing.h"
#include "fuzz.h"
#include "random.h"
#include "support/system.h"

#include <stdlib.h>

enum { MUTANTS = 1500 };

static void mutate(text *input, uint64_t *state) {
    static const char telling[] = "\",;\t\r\n#/*\\.-0 9\xEF\xFF";
    size_t at = next_random(state) % input->count;
    switch (next_random(state) % 8) {
    case 0: input->count = at + 1; break;
    case 1: input->items[at] = (char)next_random(state); break;
    case 2: input->items[at] = input->items[next_random(state) % input->count]; break;
    default: input->items[at] = telling[next_random(state) % sizeof telling];
    }
}

static void parsers_accept_their_seeds_and_survive_their_mutants(void **unused) {
    (void)unused;
    static const char *const seeds[FUZZED_PARSERS] = {"shapes", "results", "journal", "source", "name"};
    uint64_t state = 1;
    for (size_t i = 0; i < FUZZED_PARSERS; i++) {
        char *path = format_string("%s/tests/tuner/seeds/%s", source_root(), seeds[i]);
        text seed = {0}, mutant = {0};
        failure why;
        assert_true(read_file(path, 1 << 20, &seed, &why));
        assert_true(fuzz_parsers((uint8_t *)seed.items, seed.count) >> i & 1);
        size_t accepted = 0;
        for (size_t j = 0; j < MUTANTS; j++) {
            mutant.count = 0;
            text_add(&mutant, seed.items, seed.count);
            for (size_t change = 0; change <= j % 3; change++)
                mutate(&mutant, &state);
            accepted += fuzz_parsers((uint8_t *)mutant.items, mutant.count) >> i & 1;
        }
        assert_in_range(accepted, 1, MUTANTS - 1);
        free(mutant.items);
        free(seed.items);
        free(path);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parsers_accept_their_seeds_and_survive_their_mutants)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
