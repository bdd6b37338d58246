/* Feeds one input to every parser of the tuner's own. fuzz.sh drives it with libFuzzer, and test_fuzz.c with
 * seeded mutations. */
#include "fuzz.h"

#include "catalog/source_hash.h"
#include "input/shape_file.h"
#include "store/journal.h"
#include "store/results.h"

#include <stdlib.h>
#include <string.h>

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool fuzz_shapes(text *input) {
    shape_list shapes = {0};
    failure why;
    bool valid = parse_shape_file(input, "input", &shapes, &why);
    for (size_t i = 0; i < shapes.count; i++)
        require(shapes.items[i].m && shapes.items[i].n && shapes.items[i].k && shapes.items[i].k % 32 == 0);
    free(shapes.items);
    return valid;
}

/* Whatever is read can be written and read again. */
static bool fuzz_results(text *input) {
    result_list rows = {0}, again = {0};
    failure why;
    bool conflicted = false, valid = parse_results(input, "input", &rows, &conflicted, &why);
    text written = {0};
    format_results_header(&written);
    for (size_t i = 0; i < rows.count; i++)
        format_result(&written, &rows.items[i]);
    require(parse_results(&written, "written", &again, &conflicted, &why) && again.count == rows.count);
    free(written.items);
    free(again.items);
    free(rows.items);
    return valid;
}

static bool fuzz_journal(text *input) {
    csv_reader reader = {.at = input->items, .separator = ','};
    bool valid = false;
    for (journal_entry entry; csv_next_row(&reader);)
        valid |= parse_journal_entry(&reader, &entry);
    csv_reader_free(&reader);
    return valid;
}

static bool fuzz_source(text *input) {
    text normal = {0};
    normalize_source(input->items, &normal);
    bool has_directive = strstr(normal.items, "\n#");
    free(normal.items);
    return has_directive;
}

/* A configuration has one name. */
static bool fuzz_name(text *input) {
    static const family owner = {.name = "toy",
                                 .parameter_count = 3,
                                 .parameters = {{.tag = "t"}, {.tag = "sk"}, {.tag = NULL}},
                                 .fixed_shape = 2};
    point at = {.family = &owner, .operation = OP_W4A4};
    uint32_t n = 0, k = 0;
    if (!parse_configuration_name(input->items, &at, &n, &k))
        return false;
    char name[KERNEL_NAME_BYTES];
    name_configuration(&at, n, k, name);
    require(strcmp(name, input->items) == 0);
    return true;
}

unsigned fuzz_parsers(const uint8_t *bytes, size_t count) {
    static bool (*const parsers[FUZZED_PARSERS])(text *) = {fuzz_shapes, fuzz_results, fuzz_journal,
                                                            fuzz_source, fuzz_name};
    unsigned accepted = 0;
    for (size_t i = 0; i < FUZZED_PARSERS; i++) {
        text input = {allocate(count + 1, 1), count, count + 1}; /* no slack to hide an overrun in */
        memcpy(input.items, bytes, count);
        accepted |= (unsigned)parsers[i](&input) << i;
        free(input.items);
    }
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    fuzz_parsers(bytes, count);
    return 0;
}
