#include "aiter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const aiter_key_names[AITER_KEY_COUNT] = {
    "token", "model_dim", "inter_dim", "expert", "topk", "q_dtype_a", "q_dtype_w", "q_type", "use_g1u1"};

static const char PRODUCT_MARK[] = "shape is M:", LAYER_MARK[] = "[fused_moe] using ";
static const char MXFP4_TYPE[] = "torch.float4_e2m1fn_x2";

int aiter_field(int size) {
    static const int fields[AITER_SIZE_COUNT] = {MXFP4_FIELD_m, MXFP4_FIELD_k, MXFP4_FIELD_n,
                                                 MXFP4_FIELD_experts, MXFP4_FIELD_top_k};
    return fields[size];
}

uint32_t aiter_layer_operation(const char *const key[AITER_KEY_COUNT]) {
    static const struct {
        const char *name;
        mxfp4_type type;
    } activations[] = {{"torch.bfloat16", MXFP4_TYPE_BF16},
                       {"torch.float8_e4m3fn", MXFP4_TYPE_FP8},
                       {MXFP4_TYPE, MXFP4_TYPE_FP4}};
    bool gated = strcasecmp(key[AITER_USE_G1U1], "true") == 0 || strtod(key[AITER_USE_G1U1], NULL) == 1;
    if (!gated || strcasecmp(key[AITER_Q_DTYPE_W], MXFP4_TYPE) != 0 ||
        strcasecmp(key[AITER_Q_TYPE], "QuantType.per_1x32") != 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(activations); i++)
        if (strcasecmp(key[AITER_Q_DTYPE_A], activations[i].name) == 0)
            return operation_for(MXFP4_KIND_EXPERTS, mxfp4_operation_rounding_to(activations[i].type));
    return 0;
}

bool is_aiter_log(const char *contents) {
    return strstr(contents, PRODUCT_MARK) || strstr(contents, LAYER_MARK);
}

/* Reads `label` and the digits after it, and moves past them. */
static bool take_number(char **at, const char *label, uint64_t *value) {
    if (strncmp(*at, label, strlen(label)) != 0 || !strspn(*at + strlen(label), "0123456789"))
        return false;
    *value = strtoull(*at + strlen(label), at, 10);
    return true;
}

/* "shape is M:8192, N:1024, K:3072, not found tuned config in a4w4_blockscale_tuned_gemm.csv, ...". Every
 * format's line reads so, and only the table's name tells which it is. K counts elements. */
static bool read_product(char *at, uint64_t values[MXFP4_FIELD_COUNT]) {
    if (!take_number(&at, PRODUCT_MARK, &values[MXFP4_FIELD_m]) ||
        !take_number(&at, ", N:", &values[MXFP4_FIELD_n]) ||
        !take_number(&at, ", K:", &values[MXFP4_FIELD_k]))
        return false;
    char *ending = strstr(at, ".csv"), *name = ending;
    if (!ending)
        return false;
    for (*ending = '\0'; name > at && name[-1] != '/' && name[-1] != ' ';)
        name--;
    values[MXFP4_FIELD_operation] = strstr(name, "a4w4") ? OP_W4A4 : 0;
    return true;
}

/* "[fused_moe] using 2stage default for ('gfx950', 256, 16, 7168, 256, 257, 9, <ActivationType.Silu: 0>,
 * ...)". Older versions lack the architecture, so the key is counted from its end. */
static bool read_layer(char *at, uint64_t values[MXFP4_FIELD_COUNT]) {
    enum { MOST_ITEMS = 14, LEAST_ITEMS = 13 };
    static const int from_end[AITER_KEY_COUNT] = {12, 11, 10, 9, 8, 5, 4, 3, 2};
    char *rest = strstr(at, " for ("), *end = rest ? strchr(rest, ')') : NULL;
    if (!end)
        return false;
    *end = '\0';
    rest += strlen(" for (");
    const char *items[MOST_ITEMS], *key[AITER_KEY_COUNT];
    int count = 0;
    for (; rest && count < MOST_ITEMS; count++) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " '");
        item[strcspn(item, "'")] = '\0';
        items[count] = item;
    }
    if (rest || count < LEAST_ITEMS)
        return false;
    for (int i = 0; i < AITER_KEY_COUNT; i++) {
        key[i] = items[count - from_end[i]];
        if (i < AITER_SIZE_COUNT && !parse_integer(key[i], 0, UINT64_MAX, &values[aiter_field(i)]))
            return false;
    }
    values[MXFP4_FIELD_operation] = aiter_layer_operation(key);
    return true;
}

/* Ranks share the log, so a line may be cut short by another's. Such a line is passed over. */
static bool read_line(char *line, tally_list *seen, size_t *foreign, failure *why) {
    uint64_t values[MXFP4_FIELD_COUNT] = {0};
    char *product = strstr(line, PRODUCT_MARK), *layer = strstr(line, LAYER_MARK);
    if (!(product ? read_product(product, values) : layer && read_layer(layer, values)) ||
        !values[MXFP4_FIELD_m])
        return true;
    if (!values[MXFP4_FIELD_operation]) {
        ++*foreign;
        return true;
    }
    mxfp4_tally tally = {.calls = 1};
    if (!make_shape(values, &tally.shape, why))
        return false;
    APPEND(seen, tally);
    return true;
}

bool read_aiter_log(const char *contents, tally_list *seen, size_t *foreign, size_t *line, failure *why) {
    char *copy = copy_string(contents), *rest = copy;
    bool valid = true;
    while (rest && valid) {
        ++*line;
        valid = read_line(strsep(&rest, "\n"), seen, foreign, why);
    }
    free(copy);
    return valid;
}
