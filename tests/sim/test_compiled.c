/* The same C expressions, compiled for the host and for gfx950, must agree. The compiler chooses the
 * instructions, so this compares the simulator with LLVM's idea of them: once on lanes, and once on
 * wave-uniform values. */
#include <inttypes.h>
#include <string.h>

#include "support/testing.h"

/* clang-format off */
#define TYPES                                                                                                \
    typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;   \
    typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;                            \
    typedef union { float real; u32 bits; } pun;

/* Of a, b, c (32 bits), p, q (64 bits), and x, y (finite floats). */
#define EXPRESSIONS(X)                                                                                       \
    X(a + b + c) X(a - b * c) X((a << 3) + b) X((a + b) << 5) X((a ^ b) + c) X(a / (b | 1)) X(a % (b >> 9 | 1)) \
    X((i32)a / (i32)(b >> 4 | 2)) X((i32)a % 2880) X(a / 96) X((a & 0xFFF) / ((b & 0xFF) | 1))               \
    X(p / (q >> 20 | 1)) X(p % (q | 1)) X((i64)p / (i64)(q >> 33 | 2)) X(p / 7168) X(p * q) X(p + q) X(p - q) \
    X((u64)a * b + p) X((u64)((i64)(i32)a * (i32)b) + p) X(p << (a & 63)) X(p >> (a & 63)) X((i64)p >> (a & 63)) \
    X(p * 4 + q) X(p < q) X((i64)p >= (i64)q ? p : q) X(p == q) X(a >> (b & 31)) X((i32)a >> (b & 31))       \
    X(a << 7 | a >> 25) X(a >> 5 & 0x3FF) X((i32)(a << 7) >> 20) X((a & b) | (~a & c)) X((a | ~b) ^ c)       \
    X(~(a & b)) X(~(p | q)) X(p & ~q) X((a & 0xFF00) | (b >> 24) | (c << 16)) X(__builtin_bswap32(a))        \
    X(__builtin_popcount(a)) X(__builtin_popcountl(p)) X(__builtin_clz(a | 1)) X(__builtin_ctzl(p | 1UL << 63)) \
    X(__builtin_clzl(p | 1)) X(a < b ? a : b) X((i32)a > (i32)b ? a : b) X(a > b ? a - b : 0)                \
    X(a + b < a ? ~0U : a + b) X((i32)a < -5 ? -5 : (i32)a > 300 ? 300 : (i32)a) X((i32)a < 0 ? 0 - a : a)   \
    X((a & 0xFFFFFF) * (b & 0xFFFFFF) + c) X((i16)a * (i16)(b >> 16)) X((u16)(a + b)) X((u16)((u32)(u16)a * (u16)b + c)) \
    X((u8)a + (u8)(b >> 8)) X((i8)(a >> 16) * (i8)b) X((u16)a > (u16)(b >> 16)) X((i16)a <= (i16)b)          \
    X((u16)a < (u16)b ? (u16)b : (u16)a) X((u16)((u16)a >> (b & 15))) X((u8)a / ((u8)b | 1))                 \
    X((a >> 16) == (b & 0xFF)) X((a >> (b & 31) & 1) ? p : q) X((a < b && c > 100) || p > q)                 \
    X((pun){x + y}.bits) X((pun){x - y}.bits) X((pun){x * y}.bits) X((pun){x / y}.bits) X((pun){-x * 0.5F}.bits) \
    X((pun){__builtin_fmaf(x, y, -x)}.bits) X((pun){__builtin_fmaxf(__builtin_fabsf(x), y)}.bits)            \
    X((pun){__builtin_fminf(__builtin_fmaxf(x, -448), 448)}.bits) X((pun){__builtin_floorf(x)}.bits)         \
    X((pun){__builtin_rintf(x)}.bits) X((pun){__builtin_ldexpf(x, (i8)c)}.bits) X((pun){(float)a}.bits)      \
    X((pun){(float)(i32)a}.bits) X((pun){(float)p}.bits) X((pun){(float)(u8)(a >> 8)}.bits) X((i32)x)        \
    X((u32)__builtin_fabsf(y)) X(x < y) X(!(x >= -y)) X(__builtin_isnan((pun){.bits = a}.real) != 0)         \
    X(__builtin_isnormal((pun){.bits = a}.real) != 0)

#define VARIABLES                                                                                            \
    u64 p = in[0], q = in[1];                                                                                \
    u32 a = (u32)p, b = (u32)q, c = p >> 32;                                                                 \
    float x = (pun){.bits = (a & 0x8FFFFFFF) | 0x38000000}.real, y = (pun){.bits = (b & 0x83FFFFFF) | 0x3C000000}.real;
#define EVALUATE(...) *out++ = (u64)(__VA_ARGS__);
#define NAME(...) #__VA_ARGS__,
#define QUOTED(...) #__VA_ARGS__
#define TEXT(...) QUOTED(__VA_ARGS__)

TYPES

static const char *const names[] = {EXPRESSIONS(NAME)};

static void evaluate_on_host(const u64 *in, u64 *out) {
    VARIABLES
    EXPRESSIONS(EVALUATE)
}
/* clang-format on */

enum { SAMPLES = 64, ROUNDS = 16 };

static sim_module *module;

static int compile_expressions(void **state) {
    (void)state;
    program p;
    begin_program(&p);
    fputs(TEXT(TYPES) "DEVICE void evaluate(const u64 *in, u64 *out) {" TEXT(VARIABLES), p.stream);
    for (size_t i = 0; i < COUNT(names); i++)
        fprintf(p.stream, "*out++ = (u64)(%s);\n", names[i]);
    fputs("}\n", p.stream);
    static const char *const kernels[][2] = {{"on_lanes", "workitem"}, {"on_scalars", "workgroup"}};
    for (size_t i = 0; i < COUNT(kernels); i++)
        fprintf(
            p.stream,
            "KERNEL %s(const u64 *__restrict in, u64 *__restrict out) { u32 i = __builtin_amdgcn_%s_id_x();"
            "[[clang::always_inline]] evaluate(in + 2 * i, out + %zu * i); }\n",
            kernels[i][0], kernels[i][1], COUNT(names));
    module = load_program(&p, "-ffp-contract=off");
    return 0;
}

/* Halves that are random, small, or on an edge. */
static u64 interesting(void) {
    static const u32 edges[] = {0, 1, ~0U, 0x80000000, 0x7FFFFFFF, 0xFFFF, 0x7FC00000, 0x7F800000};
    static u64 state = 3;
    u64 value = 0;
    for (int half = 0; half < 2; half++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        u32 bits = state >> 32, kind = state >> 29 & 7;
        value = value << 32 | (kind == 0 ? edges[bits % COUNT(edges)] : kind == 1 ? bits >> 22 : bits);
    }
    return value;
}

static void compare(const char *kernel, unsigned workgroups) {
    static u64 in[SAMPLES][2], found[SAMPLES][COUNT(names)];
    buffers b = new_buffers();
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2 * SAMPLES; i++)
            in[i / 2][i % 2] = interesting();
        assert_true(sim_write(b.in, in, sizeof in));
        assert_ran(run_kernel(module, kernel, workgroups, 1, b, NULL));
        assert_true(sim_read(found, b.out, sizeof found));
        for (int i = 0; i < SAMPLES; i++) {
            u64 expected[COUNT(names)];
            evaluate_on_host(in[i], expected);
            for (size_t j = 0; j < COUNT(names); j++)
                if (found[i][j] != expected[j])
                    fail_msg("%s with p = %#lx, q = %#lx: %#lx, not %#lx", names[j], in[i][0], in[i][1],
                             found[i][j], expected[j]);
        }
    }
    free_buffers(b);
}

static void the_vector_alu_agrees_with_the_host(void **state) {
    (void)state;
    compare("on_lanes", 1);
}

static void the_scalar_alu_agrees_with_the_host(void **state) {
    (void)state;
    compare("on_scalars", SAMPLES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_vector_alu_agrees_with_the_host),
                                       cmocka_unit_test(the_scalar_alu_agrees_with_the_host)};
    return cmocka_run_group_tests_name("compiled", tests, compile_expressions, NULL);
}
