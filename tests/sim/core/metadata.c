/* The few facts that a launch needs from a code object's MessagePack note. */
#include <string.h>

#include "module.h"

typedef struct {
    const uint8_t *at, *end;
    bool damaged;
} reader;

typedef struct {
    enum { ITEM_NUMBER, ITEM_STRING, ITEM_ARRAY, ITEM_MAP } kind;
    uint64_t size; /* a number's value, a string's length, or a count of entries */
    const uint8_t *text;
} item;

static const uint8_t *take(reader *in, uint64_t bytes) {
    in->damaged |= bytes > (uint64_t)(in->end - in->at);
    if (in->damaged)
        return NULL;
    in->at += bytes;
    return in->at - bytes;
}

static uint64_t big_endian(reader *in, unsigned bytes) {
    const uint8_t *digits = take(in, bytes);
    uint64_t value = 0;
    for (unsigned i = 0; digits && i < bytes; i++)
        value = value << 8 | digits[i];
    return value;
}

static item next(reader *in) {
    unsigned tag = (unsigned)big_endian(in, 1);
    item found = {ITEM_NUMBER, tag, NULL};
    if (tag >= 0x80 && tag < 0xA0)
        found = (item){tag < 0x90 ? ITEM_MAP : ITEM_ARRAY, tag & 15, NULL};
    else if (tag >= 0xA0 && tag < 0xC0)
        found = (item){ITEM_STRING, tag & 31, NULL};
    else if (tag >= 0xCC && tag <= 0xD3)
        found.size = big_endian(in, 1U << (tag & 3));
    else if (tag >= 0xD9 && tag <= 0xDB)
        found = (item){ITEM_STRING, big_endian(in, 1U << (tag - 0xD9)), NULL};
    else if (tag >= 0xDC && tag <= 0xDF)
        found = (item){tag < 0xDE ? ITEM_ARRAY : ITEM_MAP, big_endian(in, 2U << (tag & 1)), NULL};
    if (found.kind == ITEM_STRING)
        found.text = take(in, found.size);
    return in->damaged ? (item){ITEM_NUMBER, 0, NULL} : found;
}

static void skip(reader *in) {
    for (uint64_t left = 1; left && !in->damaged; left--) {
        item found = next(in);
        left += found.kind == ITEM_MAP ? 2 * found.size : found.kind == ITEM_ARRAY ? found.size : 0;
    }
}

static bool starts_with(item found, const char *text) {
    return found.text && found.size >= strlen(text) && memcmp(found.text, text, strlen(text)) == 0;
}

static bool equals(item found, const char *text) {
    return found.size == strlen(text) && starts_with(found, text);
}

/* A reader at the value of a key in the map at `in`. If the key is absent, it reads as zeros. */
static reader member(reader in, const char *key) {
    for (uint64_t left = next(&in).size; left && !in.damaged; left--) {
        if (equals(next(&in), key))
            return in;
        skip(&in);
    }
    in.damaged = true;
    return in;
}

static item value_of(reader map, const char *key) {
    reader value = member(map, key);
    return next(&value);
}

static void read_argument(sim_kernel *kernel, reader map) {
    static const char *const hidden_names[HIDDEN_KINDS] = {
        "hidden_block_count_x", "hidden_block_count_y",   "hidden_block_count_z", "hidden_group_size_x",
        "hidden_group_size_y",  "hidden_group_size_z",    "hidden_remainder_x",   "hidden_remainder_y",
        "hidden_remainder_z",   "hidden_dynamic_lds_size"};
    argument_place place = {value_of(map, ".offset").size, value_of(map, ".size").size};
    item kind = value_of(map, ".value_kind");
    for (int i = 0; i < HIDDEN_KINDS; i++)
        if (equals(kind, hidden_names[i]))
            kernel->hidden[i] = place;
    if (!starts_with(kind, "hidden_") && place.offset + place.bytes > kernel->info.argument_bytes)
        kernel->info.argument_bytes = place.offset + place.bytes;
}

static void read_kernel(sim_kernel *kernel, reader map) {
    kernel->info.max_threads = value_of(map, ".max_flat_workgroup_size").size;
    /* Hand-written kernels may leave this out of their descriptor. */
    kernel->descriptor.kernarg_bytes = value_of(map, ".kernarg_segment_size").size;
    reader block = member(map, ".reqd_workgroup_size");
    if (next(&block).size == 3)
        for (int axis = 0; axis < 3; axis++)
            kernel->info.required_block[axis] = next(&block).size;
    reader arguments = member(map, ".args");
    for (uint64_t left = next(&arguments).size; left && !arguments.damaged; left--, skip(&arguments))
        read_argument(kernel, arguments);
}

bool read_metadata(sim_module *module, const uint8_t *note, size_t bytes) {
    reader kernels = member((reader){note, note + bytes, false}, "amdhsa.kernels");
    for (uint64_t left = next(&kernels).size; left && !kernels.damaged; left--, skip(&kernels)) {
        item name = value_of(kernels, ".name");
        for (size_t i = 0; i < module->kernel_count; i++)
            if (equals(name, module->kernels[i].info.name))
                read_kernel(&module->kernels[i], kernels);
    }
    return !kernels.damaged;
}
