#include "options.h"

#include "support/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct option option;
typedef void option_reader(const option *which, const char *value, options *parsed);

struct option {
    const char *name, *value_name; /* a switch has no value */
    option_reader *read;
    size_t field;
    const char *help;
};

static void *field_of(const option *which, options *parsed) {
    return (char *)parsed + which->field;
}

static void read_switch(const option *which, const char *value, options *parsed) {
    (void)value;
    *(bool *)field_of(which, parsed) = true;
}

static void read_word(const option *which, const char *value, options *parsed) {
    *(const char **)field_of(which, parsed) = value;
}

static void read_another_word(const option *which, const char *value, options *parsed) {
    APPEND((word_list *)field_of(which, parsed), value);
}

static void read_count(const option *which, const char *value, options *parsed) {
    uint64_t least = strcmp(which->name, "seed") != 0, most = strcmp(which->name, "jobs") ? UINT32_MAX : 1024;
    if (!parse_integer(value, least, most, field_of(which, parsed)))
        fatal("--%s takes an integer from %llu to %llu, not '%s'", which->name, (unsigned long long)least,
              (unsigned long long)most, value);
}

static void read_seconds(const option *which, const char *value, options *parsed) {
    char *end = NULL;
    double seconds = strtod(value, &end);
    if (*end || !isfinite(seconds) || seconds <= 0)
        fatal("--%s takes a positive number of seconds, not '%s'", which->name, value);
    *(double *)field_of(which, parsed) = seconds;
}

static void read_operation(const option *which, const char *value, options *parsed) {
    uint32_t operation = 0;
    failure why;
    if (!find_operation(value, &operation, &why))
        fatal("--%s: %s", which->name, why.message);
    APPEND(&parsed->operations, operation);
}

static void read_loan(const option *which, const char *value, options *parsed) {
    char *borrower = copy_string(value), *lender = borrower;
    strsep(&lender, ":");
    loan pair = {0};
    failure why;
    if (!lender)
        fatal("--%s takes %s, not '%s'", which->name, which->value_name, value);
    if (!find_operation(borrower, &pair.borrower, &why) || !find_operation(lender, &pair.lender, &why))
        fatal("--%s: %s", which->name, why.message);
    if (mxfp4_kind_of(pair.borrower) != mxfp4_kind_of(pair.lender))
        fatal("--%s %s: only one of them is an expert layer", which->name, value);
    APPEND(&parsed->loans, pair);
    free(borrower);
}

/* Returns how many there were. */
static size_t read_integers(const option *which, const char *value, const char *separators, uint64_t *numbers,
                            size_t fewest, size_t most) {
    char *copy = copy_string(value), *rest = copy;
    size_t count = 0;
    bool valid = true;
    for (; valid && rest; count++)
        valid = count < most && parse_integer(strsep(&rest, separators), 0, INT32_MAX, &numbers[count]);
    if (!valid || count < fewest)
        fatal("--%s takes %s, not '%s'", which->name, which->value_name, value);
    free(copy);
    return count;
}

static void read_shape(const option *which, const char *value, options *parsed) {
    uint64_t sizes[MXFP4_FIELD_COUNT];
    size_t count = read_integers(which, value, ",x", sizes, 3, COUNT_OF(sizes));
    shape size = {0};
    failure why;
    if (!make_shape_of_sizes(sizes, count, &size, &why))
        fatal("--shape %s: %s", value, why.message);
    APPEND(&parsed->shapes, size);
}

static void read_devices(const option *which, const char *value, options *parsed) {
    uint64_t indices[256];
    for (size_t i = 0, count = read_integers(which, value, ",", indices, 1, COUNT_OF(indices)); i < count;
         i++) {
        for (size_t j = 0; j < parsed->devices.count; j++)
            if (parsed->devices.items[j] == (int)indices[i])
                fatal("--devices names device %d twice", (int)indices[i]);
        APPEND(&parsed->devices, (int)indices[i]);
    }
}

static void read_shard(const option *which, const char *value, options *parsed) {
    uint64_t parts[2];
    read_integers(which, value, "/", parts, 2, 2);
    if (parts[0] >= parts[1])
        fatal("--shard I/N counts from 0, so I must be less than N, not '%s'", value);
    parsed->shard = parts[0];
    parsed->shard_count = parts[1];
}

#define FIELD(name) offsetof(options, name)

static const option known[] = {
    {"shapes", "FILE", read_another_word, FIELD(shape_files),
     "a CSV or Lua file, in place of the config's shapes"},
    {"shape", "M,N,K", read_shape, 0,
     "one shape, or TOKENS,INTERMEDIATE,HIDDEN,EXPERTS,TOP_K; may be repeated"},
    {"stale", NULL, read_switch, FIELD(stale), "the shapes whose kernels have changed since they were tuned"},
    {"operation", "NAME", read_operation, 0, "operand formats, such as w4a16; may be repeated"},
    {"like", "NAME:OTHER", read_loan, 0,
     "also use another operation's timings, as in w4a8:w4a4; may be repeated"},
    {"prior", "DIR", read_word, FIELD(prior),
     "build on the survey there, of a similar device or older kernels"},
    {"batch-invariant", NULL, read_switch, FIELD(batch_invariant), "for calls that set batch_invariant"},
    {"family", "NAME", read_another_word, FIELD(families), "only this kernel family; may be repeated"},
    {"match", "TEXT", read_word, FIELD(match), "only configurations whose name holds this text"},
    {"out", "PATH", read_word, FIELD(out), "where to write"},
    {"table", "DIR", read_word, FIELD(table), "the folder of results.csv (default: generated/TARGET)"},
    {"compare", "DIR", read_word, FIELD(compare), "an earlier run to compare with"},
    {"budget", "SECONDS", read_seconds, FIELD(budget), "end in about this time"},
    {"kernels", "N", read_count, FIELD(kernels), "at most this many general kernels an operation"},
    {"room", "KIB", read_count, FIELD(room), "for an operation's general kernels, in place of its share"},
    {"largest", "TEXT", read_word, FIELD(largest), "the kernel for the largest shapes has this in its name"},
    {"trials", "N", read_count, FIELD(trials), "at most this many candidates a shape"},
    {"search", "exhaustive|guided", read_word, FIELD(search),
     "in place of the config's search and its limits"},
    {"timing", "graph|flush", read_word, FIELD(timing), "how to time (default: graph)"},
    {"retune", NULL, read_switch, FIELD(retune), "also search shapes that have a current result"},
    {"demote-stale", NULL, read_switch, FIELD(demote_stale), "mark rows whose kernels have changed as stale"},
    {"devices", "I,J,...", read_devices, 0, "which devices (default: all that are like the first)"},
    {"shard", "I/N", read_shard, 0, "part I of N, counted from 0"},
    {"timeout", "SECONDS", read_seconds, FIELD(timeout), "after which a candidate counts as hung"},
    {"jobs", "N", read_count, FIELD(jobs), "processes at once (default: one a processor)"},
    {"sample", "N", read_count, FIELD(sample), "N configurations a family, or as many as cover every value"},
    {"seed", "S", read_count, FIELD(seed), "of the sample"},
    {"full", NULL, read_switch, FIELD(full), "every conformance case, not only the quick ones"},
    {"arguments", NULL, read_switch, FIELD(arguments),
     "only print each kernel's source and compiler arguments"},
    {"list", NULL, read_switch, FIELD(list), "print the kernels"},
};

static bool is_accepted(const option *which, const char *accepted) {
    char word[32];
    format_into(word, sizeof word, " %s ", which->name);
    return strstr(accepted, word);
}

static const option *find_option(const char *word, const char *accepted) {
    int length = (int)strcspn(word, "=");
    for (const option *each = known; each < known + COUNT_OF(known); each++)
        if (word[1] == '-' && strlen(each->name) + 2 == (size_t)length &&
            strncmp(word + 2, each->name, (size_t)length - 2) == 0 && is_accepted(each, accepted))
            return each;
    fatal("this command has no option %.*s (--help lists them)", length, word);
}

void parse_options(int count, char **words, const char *accepted, options *parsed) {
    parsed->jobs = (uint64_t)processor_count();
    for (int i = 0; i < count; i++) {
        if (words[i][0] != '-') {
            APPEND(&parsed->operands, words[i]);
            continue;
        }
        const option *which = find_option(words[i], accepted);
        const char *equals = strchr(words[i], '='), *value = equals ? equals + 1 : NULL;
        if (which->value_name && !value && i + 1 < count)
            value = words[++i];
        if (which->value_name && (!value || !*value))
            fatal("--%s takes %s", which->name, which->value_name);
        if (!which->value_name && value)
            fatal("--%s takes no value", which->name);
        which->read(which, value, parsed);
    }
}

void print_options(const char *accepted) {
    for (const option *each = known; each < known + COUNT_OF(known); each++)
        if (is_accepted(each, accepted))
            printf("  --%s %-*s %s\n", each->name, 24 - (int)strlen(each->name),
                   each->value_name ? each->value_name : "", each->help);
}

const char *table_folder(const char *chosen) {
    static char *committed;
    if (!chosen && !committed)
        committed = format_string("%s/generated/%s", source_root(), target_name());
    return chosen ? chosen : committed;
}

bool wants_family(const options *given, const char *name) {
    for (size_t i = 0; i < given->families.count; i++)
        if (strcmp(given->families.items[i], name) == 0)
            return true;
    return !given->families.count;
}

bool wants_operation(const options *given, uint32_t operation) {
    for (size_t i = 0; i < given->operations.count; i++)
        if (given->operations.items[i] == operation)
            return true;
    return !given->operations.count;
}

bool wants_kernel(const options *given, const char *name) {
    return !given->match || strstr(name, given->match);
}
