/* Packing and unpacking, against aiter's own output and the layouts' definitions. */
#include "mxfp4.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's allocator puts guard bytes around each of these, and checks them when it is freed. */
typedef struct weights {
    uint8_t *codes, *scales;
    size_t code_bytes, scale_bytes;
} weights;

static weights allocate(size_t code_bytes, size_t scale_bytes) {
    return (weights){test_malloc(code_bytes), test_malloc(scale_bytes), code_bytes, scale_bytes};
}

static weights allocate_plain(int64_t n, int64_t k) {
    return allocate((size_t)(n * k / 2), (size_t)(n * k / 32));
}

static weights allocate_packed(int64_t n, int64_t k) {
    size_t code_bytes = 0, scale_bytes = 0;
    assert_int_equal(mxfp4_packed_bytes(n, k, &code_bytes, &scale_bytes), MXFP4_OK);
    return allocate(code_bytes, scale_bytes);
}

static void release(weights w) {
    test_free(w.codes);
    test_free(w.scales);
}

static void assert_same(weights a, weights b) {
    assert_memory_equal(a.codes, b.codes, a.code_bytes);
    assert_memory_equal(a.scales, b.scales, a.scale_bytes);
}

static void read_vector(int64_t m, int64_t n, int64_t k, const char *name, uint8_t *bytes, size_t count) {
    char path[128];
    snprintf(path, sizeof path, "tests/vectors/m%d_n%d_k%d/%s", (int)m, (int)n, (int)k, name);
    FILE *file = fopen(path, "rb");
    assert_int_equal(file ? fread(bytes, 1, count, file) : 0, count);
    if (file)
        fclose(file);
}

static void fill_random(uint8_t *bytes, size_t count, uint32_t seed) {
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        bytes[i] = (uint8_t)(seed >> 24);
    }
}

static void matches_aiter(int64_t m, int64_t n, int64_t k) {
    weights plain = allocate_plain(n, k), unpacked = allocate_plain(n, k);
    weights theirs = allocate_packed(n, k), ours = allocate_packed(n, k);
    read_vector(m, n, k, "b.fp4", plain.codes, plain.code_bytes);
    read_vector(m, n, k, "b.e8m0", plain.scales, plain.scale_bytes);
    read_vector(m, n, k, "b_shuffled.fp4", theirs.codes, theirs.code_bytes);
    read_vector(m, n, k, "b_shuffled.e8m0", theirs.scales, theirs.scale_bytes);

    assert_int_equal(mxfp4_unpack_weights(n, k, theirs.codes, theirs.scales, unpacked.codes, unpacked.scales),
                     MXFP4_OK);
    assert_same(unpacked, plain);

    /* In the vectors only padding is 0xFF. */
    for (size_t i = 0; i < theirs.scale_bytes; i++)
        if (theirs.scales[i] == 0xFF)
            theirs.scales[i] = 127;
    assert_int_equal(mxfp4_pack_weights(n, k, plain.codes, plain.scales, ours.codes, ours.scales), MXFP4_OK);
    assert_same(ours, theirs);
    release(plain);
    release(unpacked);
    release(theirs);
    release(ours);
}

static void packed_layout_is_aiters(void **state) {
    (void)state;
    matches_aiter(4, 64, 512);
    matches_aiter(17, 48, 320);
    matches_aiter(33, 96, 2880);
}

static void round_trip(int64_t n, int64_t k) {
    weights plain = allocate_plain(n, k), unpacked = allocate_plain(n, k);
    weights packed = allocate_packed(n, k), repacked = allocate_packed(n, k);
    uint8_t *gguf = test_malloc(plain.code_bytes + plain.scale_bytes);
    fill_random(plain.codes, plain.code_bytes, (uint32_t)n);
    fill_random(plain.scales, plain.scale_bytes, (uint32_t)k);

    assert_int_equal(mxfp4_pack_weights(n, k, plain.codes, plain.scales, packed.codes, packed.scales),
                     MXFP4_OK);
    assert_int_equal(mxfp4_unpack_gguf(n, k, packed.codes, packed.scales, gguf), MXFP4_OK);
    assert_int_equal(mxfp4_pack_gguf(n, k, gguf, repacked.codes, repacked.scales), MXFP4_OK);
    assert_same(repacked, packed);
    assert_int_equal(
        mxfp4_unpack_weights(n, k, repacked.codes, repacked.scales, unpacked.codes, unpacked.scales),
        MXFP4_OK);
    assert_same(unpacked, plain);
    test_free(gguf);
    release(plain);
    release(unpacked);
    release(packed);
    release(repacked);
}

static void ragged_shapes_survive_every_layout(void **state) {
    (void)state;
    static const int64_t rows[] = {1, 15, 16, 17, 31, 32, 33, 40, 257};
    static const int64_t columns[] = {32, 96, 224, 256, 288, 2880};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        for (size_t j = 0; j < sizeof columns / sizeof *columns; j++)
            round_trip(rows[i], columns[j]);
}

/* Element 0 is 1 (code 2) and element 16 is 6 (code 7); all else is padding. */
static void gguf_high_nibbles_are_the_second_half(void **state) {
    (void)state;
    const uint8_t block[17] = {0x80, 0x72};
    const uint8_t codes[256] = {[0] = 0x02, [8] = 0x07};
    weights packed = allocate_packed(1, 32);
    assert_int_equal(mxfp4_pack_gguf(1, 32, block, packed.codes, packed.scales), MXFP4_OK);
    assert_memory_equal(packed.codes, codes, sizeof codes);
    for (size_t i = 0; i < packed.scale_bytes; i++)
        assert_int_equal(packed.scales[i], i == 0 ? 0x80 : 127);
    release(packed);
}

static void assert_refused(int64_t n, int64_t k, const uint8_t *from, mxfp4_status expected) {
    uint8_t to[256] = {0};
    const uint8_t untouched[256] = {0};
    assert_int_equal(mxfp4_pack_weights(n, k, from, from, to, to), expected);
    assert_int_equal(mxfp4_unpack_weights(n, k, from, from, to, to), expected);
    assert_int_equal(mxfp4_pack_gguf(n, k, from, to, to), expected);
    assert_int_equal(mxfp4_unpack_gguf(n, k, from, from, to), expected);
    assert_memory_equal(to, untouched, sizeof to);
}

static void bad_calls_write_nothing(void **state) {
    (void)state;
    uint8_t from[256];
    memset(from, 0x22, sizeof from);
    assert_refused(1, 48, from, MXFP4_ERROR_K_MULTIPLE);
    assert_refused(0, 32, from, MXFP4_ERROR_DIMENSION);
    assert_refused(1, -32, from, MXFP4_ERROR_DIMENSION);
    assert_refused(INT64_MAX / 16, 32, from, MXFP4_ERROR_TOO_LARGE);
    assert_refused(1, 32, NULL, MXFP4_ERROR_NULL_ARGUMENT);
}

static void sizes_do_not_wrap_at_32_bits(void **state) {
    (void)state;
    size_t code_bytes = 0, scale_bytes = 0;
    assert_int_equal(mxfp4_packed_bytes(4194304, 65536, &code_bytes, &scale_bytes), MXFP4_OK);
    assert_int_equal(code_bytes, 1ULL << 37);
    assert_int_equal(scale_bytes, 1ULL << 33);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_layout_is_aiters),
        cmocka_unit_test(ragged_shapes_survive_every_layout),
        cmocka_unit_test(gguf_high_nibbles_are_the_second_half),
        cmocka_unit_test(bad_calls_write_nothing),
        cmocka_unit_test(sizes_do_not_wrap_at_32_bits),
    };
    return cmocka_run_group_tests_name("weights", tests, NULL, NULL);
}
