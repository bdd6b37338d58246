#include "operand.h"

#include "device.h"
#include "integers.h"
#include "numbers.h"
#include "operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where rows share scales, a pool row's scales are those of its class, and so are a row group's. */
enum {
    A_POOL_ROWS = 67,
    SCALE_CLASSES = 7,
    B_POOL_ROWS = 9 * SCALE_CLASSES,
    ROW_PADDING = 96 /* elements */
};

/* What the call rounds it to, or TYPE_NONE. */
static unsigned rounds_to(const operand *self) {
    return self->role.is_a ? OP_A_ROUNDS_TO(self->spec->operation) : TYPE_NONE;
}

bool shares_row_scale(uint32_t operation) {
    return OP_A_ROUNDS_TO(operation) == TYPE_FP8 && strcmp(mxfp4_target(), "sm_90") == 0;
}

/* The power of two on a K group. In extreme data A's and B's cancel, where both can carry one. */
static int group_exponent(const operand *self, size_t group, uint64_t *state) {
    const problem_spec *spec = self->spec;
    if (spec->data == DATA_WIDE) {
        bool has_range = !self->role.narrow && spec->c_type != MXFP4_TYPE_FP16 &&
                         self->scale_type != TYPE_FP8 && self->scale_type != TYPE_BF8;
        return has_range ? random_between(state, -10, 10) : random_between(state, -2, 0);
    }
    size_t shared_k = shares_row_scale(spec->operation) ? (size_t)1 << 30
                      : spec->a_scales_128              ? 128
                                                        : self->group_k;
    size_t shared_group = group * self->group_k / shared_k;
    if (spec->data == DATA_HUGE && shared_group + 1 == divide_up(spec->k, shared_k))
        return self->role.is_a ? 121 : -121;
    bool a_has_range = OP_A_TYPE(spec->operation) == TYPE_BF16 || OP_A_SCALE(spec->operation);
    if (spec->data != DATA_EXTREME || !a_has_range || !OP_B_SCALE(spec->operation))
        return 0;
    uint64_t shared = spec->seed + shared_group;
    return (self->role.is_a ? 1 : -1) * random_between(&shared, -110, 110);
}

static double random_scale(const operand *self, size_t group, uint64_t *state) {
    if (self->spec->data == DATA_ONES)
        return ldexp(1, self->role.exponent);
    double significand =
        self->spec->data == DATA_WIDE ? 1 + random_fraction(state) : random_between(state, 2, 3) / 2.0;
    /* Under one scale, 128 exact products must fit the FP8 tensor cores' accumulator. */
    bool three_binades = self->scale_type == TYPE_E8M0 && !shares_row_scale(self->spec->operation);
    int exponent = random_between(state, three_binades ? -2 : -1, 0);
    return ldexp(self->scale_type == TYPE_E8M0 ? 1 : significand,
                 exponent + self->role.exponent + group_exponent(self, group, state));
}

/* Exact data keeps to small integers, few enough bits for Hopper's FP8 accumulators too. */
static uint32_t random_element(const operand *self, double amplitude, double power, uint64_t *state) {
    if (self->spec->data == DATA_ONES)
        return encode_number(self->type, 1);
    if (mxfp4_type_bits(self->type) == 4)
        return next_random(state) % 16;
    if (self->spec->data == DATA_TYPICAL) {
        double bell = -1.5;
        for (int i = 0; i < 3; i++)
            bell += random_fraction(state);
        return encode_number(self->type, bell * amplitude * power);
    }
    if (self->spec->data != DATA_WIDE && rounds_to(self) == TYPE_FP8) {
        int sign = random_between(state, -1, 1);
        /* From 8 to 16, E4M3 rounds to integers. */
        return encode_number(self->type, sign * (8 + 8 * random_fraction(state)) * power);
    }
    if (self->spec->data == DATA_WIDE || rounds_to(self))
        return encode_number(self->type, (2 * random_fraction(state) - 1) * amplitude * power);
    int most = self->type == TYPE_BF16 && self->role.is_a ? 15 : 4;
    return encode_number(self->type, random_between(state, -most, most) * power);
}

static void generate_row(operand *self, size_t row) {
    const problem_spec *spec = self->spec;
    uint64_t state = scramble(spec->seed) + 2 * row + self->role.is_a;
    uint64_t scale_state =
        scramble(~spec->seed) + 2 * (self->group_rows > 1 ? row % SCALE_CLASSES : row) + self->role.is_a;
    for (size_t group = 0; group < self->groups; group++) {
        double amplitude = 4 + 8 * random_fraction(&state), power = 1;
        if (self->scale_type)
            store_element(self->scale_type, self->pool_scales, row * self->groups + group,
                          encode_number(self->scale_type, random_scale(self, group, &scale_state)));
        else if (self->type == TYPE_BF16)
            power = ldexp(1, group_exponent(self, group, &state));
        if (rounds_to(self) == TYPE_FP8 && next_random(&state) % 2)
            power /= 2;
        if (spec->data == DATA_EXTREME && next_random(&state) % 8 == 0)
            power = 0;
        for (size_t k = group * self->group_k; k < smaller((group + 1) * self->group_k, spec->k); k++)
            store_element(self->type, self->pool, row * spec->k + k,
                          random_element(self, amplitude, power, &state));
    }
}

static void plant_nan(operand *self) {
    size_t row = self->pool_rows / 2, group = self->groups - 1, k = self->spec->k;
    if (self->scale_type) {
        size_t step = self->group_rows > 1 ? SCALE_CLASSES : self->pool_rows;
        for (row = self->group_rows > 1 ? 1 : row; row < self->pool_rows; row += step)
            store_element(self->scale_type, self->pool_scales, row * self->groups + group,
                          encode_number(self->scale_type, NAN));
    } else if (self->role.is_a && self->type != TYPE_INT4) {
        store_element(self->type, self->pool, row * k + k - 3, encode_number(self->type, NAN));
        if (rounds_to(self) && row > 0)
            store_element(self->type, self->pool, 9, encode_number(self->type, -INFINITY));
    }
}

pool_choice operand_choice(const operand *self, size_t row) {
    if (self->group_rows == 1 && row < self->pool_rows)
        return (pool_choice){row, false};
    uint64_t random = scramble(scramble(self->spec->seed + self->role.is_a) + row);
    bool negated = random >> 63 && self->type != TYPE_INT4 && self->spec->data != DATA_ONES;
    if (self->group_rows == 1)
        return (pool_choice){(random & UINT32_MAX) * self->pool_rows >> 32, negated};
    size_t member = random % (B_POOL_ROWS / SCALE_CLASSES);
    return (pool_choice){member * SCALE_CLASSES + row / self->group_rows % SCALE_CLASSES, negated};
}

void operand_values(const operand *self, size_t pool_row, double *values) {
    const uint8_t *row = self->pool + pool_row * self->row_bytes;
    for (size_t first = 0; first < (size_t)self->spec->k; first += 32) {
        double scale = 1;
        if (self->scale_type) {
            size_t index = pool_row * self->groups + first / self->group_k;
            scale = decode_number(self->scale_type, load_element(self->scale_type, self->pool_scales, index));
        }
        for (size_t i = first; i < first + 32; i++)
            values[i] = scale * decode_number(self->type, load_element(self->type, row, i));
        if (rounds_to(self))
            round_block(rounds_to(self), self->spec->scale_rule, values + first);
    }
}

static uint8_t *padded_image(const operand *self, size_t bytes) {
    uint8_t *image = host_allocate(bytes);
    return image ? memset(image, 0xFF ^ self->spec->padding_flips, bytes) : NULL;
}

/* Frees the image. */
static void *move_to_device(uint8_t *image, size_t bytes) {
    void *memory = device_duplicate(image, bytes);
    free(image);
    return memory;
}

static uint64_t sign_bits(unsigned type) {
    return type == TYPE_FP4    ? 0x8888888888888888U
           : type == TYPE_BF16 ? 0x8000800080008000U
                               : 0x8080808080808080U;
}

static bool upload_data(operand *self) {
    bool packed = !self->role.is_a && self->spec->operation & OP_PACKED;
    size_t pieces = self->row_bytes / 16;
    self->stride = self->spec->strided && !packed ? self->spec->k + ROW_PADDING : 0;
    size_t pitch = larger(self->stride, self->spec->k) * mxfp4_type_bits(self->type) / 8;
    self->data_bytes = ((packed ? round_up(self->rows, 16) : self->rows) - 1) * pitch + self->row_bytes;
    uint8_t *image = padded_image(self, self->data_bytes);
    if (!image)
        return false;
    for (size_t row = 0; row < self->rows; row++) {
        pool_choice choice = operand_choice(self, row);
        const uint8_t *from = self->pool + choice.row * self->row_bytes;
        uint8_t *to = image + (packed ? packed_code_offset(row, 0, pieces) : row * pitch);
        uint64_t flip = choice.negated ? sign_bits(self->type) : 0;
        size_t step = packed ? packed_code_offset(0, 1, pieces) : 16;
        for (size_t piece = 0; piece < pieces; piece++) {
            uint64_t words[2];
            memcpy(words, from + 16 * piece, 16);
            words[0] ^= flip;
            words[1] ^= flip;
            memcpy(to + step * piece, words, 16);
        }
    }
    return (self->data = move_to_device(image, self->data_bytes)) != NULL;
}

static bool upload_scales(operand *self) {
    const problem_spec *spec = self->spec;
    bool packed = self->role.is_a ? spec->a_scale_layout == MXFP4_LAYOUT_PACKED : spec->operation & OP_PACKED;
    size_t rows = divide_up(self->rows, self->group_rows), row_stride = self->groups, group_stride = 1;
    if (spec->strided && !packed) {
        bool by_columns = !(spec->operation & OP_PACKED);
        self->scale_row_stride = (int64_t)(row_stride = by_columns ? 1 : self->groups + 3);
        self->scale_group_stride = (int64_t)(group_stride = by_columns ? rows + 3 : 1);
    }
    size_t size = mxfp4_type_bits(self->scale_type) / 8;
    self->scale_bytes = packed ? packed_scale_bytes(rows, self->groups)
                               : ((rows - 1) * row_stride + (self->groups - 1) * group_stride + 1) * size;
    uint8_t *image = padded_image(self, self->scale_bytes);
    if (!image)
        return false;
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *from =
            self->pool_scales + operand_choice(self, row * self->group_rows).row * self->groups * size;
        for (size_t group = 0; group < self->groups; group++) {
            if (packed)
                image[packed_scale_offset(row, group, self->groups)] = from[group];
            else
                memcpy(image + (row * row_stride + group * group_stride) * size, from + group * size, size);
        }
    }
    return (self->scales = move_to_device(image, self->scale_bytes)) != NULL;
}

bool operand_create(operand *self, const problem_spec *spec, const operand_role *role) {
    uint32_t operation = spec->operation;
    bool is_a = role->is_a;
    const given_operand *given = role->given;
    *self = (operand){.spec = spec,
                      .role = *role,
                      .type = is_a ? OP_A_TYPE(operation) : OP_B_TYPE(operation),
                      .scale_type = is_a ? OP_A_SCALE(operation) : OP_B_SCALE(operation),
                      .rows = is_a ? spec->m : spec->n,
                      .group_rows = is_a ? 1 : OP_B_GROUP_ROWS(operation),
                      .group_k = is_a && spec->a_scales_128 ? 128 : OP_GROUP_K(operation),
                      .pool_rows = is_a ? A_POOL_ROWS : B_POOL_ROWS};
    self->groups = divide_up(spec->k, self->group_k);
    self->row_bytes = spec->k * mxfp4_type_bits(self->type) / 8;
    if (given || (self->group_rows == 1 && self->rows < self->pool_rows))
        self->pool_rows = self->rows;
    size_t scale_bytes = self->pool_rows * self->groups * mxfp4_type_bits(self->scale_type) / 8;
    self->pool = host_allocate(self->pool_rows * self->row_bytes);
    self->pool_scales = host_allocate(scale_bytes);
    if (!self->pool || !self->pool_scales)
        return false;
    if (given) {
        memcpy(self->pool, given->data, self->pool_rows * self->row_bytes);
        if (scale_bytes)
            memcpy(self->pool_scales, given->scales, scale_bytes);
    }
    for (size_t row = 0; row < self->pool_rows && !given; row++)
        generate_row(self, row);
    if (spec->data == DATA_NAN)
        plant_nan(self);
    return upload_data(self) && (!self->scale_type || upload_scales(self));
}

void operand_free(operand *self) {
    device_free(self->data);
    device_free(self->scales);
    free(self->pool);
    free(self->pool_scales);
}
