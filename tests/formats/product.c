#include "product.h"

#include "device.h"
#include "integers.h"
#include "numbers.h"
#include "operation.h"
#include "problem.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

uint32_t all_ones(unsigned type, size_t row, size_t column) {
    (void)row;
    (void)column;
    return encode_number(type, 1);
}

static void *upload(unsigned type, pattern *bits, size_t rows, size_t columns) {
    if (type == TYPE_NONE)
        return NULL;
    size_t bytes = rows * columns * mxfp4_type_bits(type) / 8;
    uint8_t *image = test_calloc(bytes, 1);
    for (size_t i = 0; i < rows * columns; i++)
        store_element(type, image, i, bits(type, i / columns, i % columns));
    void *memory = device_allocate(bytes);
    assert_true(memory && device_upload(memory, image, bytes));
    test_free(image);
    return memory;
}

float *run_product(mxfp4_context *context, const product *given) {
    uint32_t op = given->operation;
    size_t m = given->a.rows, n = given->b.rows, groups = divide_up(given->k, OP_GROUP_K(op));
    size_t c_bytes = m * n * sizeof(float);
    void *a = upload(OP_A_TYPE(op), given->a.values, m, given->k);
    void *b = upload(OP_B_TYPE(op), given->b.values, n, given->k);
    void *a_scale = upload(OP_A_SCALE(op), given->a.scales, m, groups);
    void *b_scale = upload(OP_B_SCALE(op), given->b.scales, divide_up(n, OP_B_GROUP_ROWS(op)), groups);
    mxfp4_gemm_args args = {.size = sizeof args,
                            .m = m,
                            .n = n,
                            .k = given->k,
                            .a = a,
                            .b = b,
                            .a_scale = a_scale,
                            .b_scale = b_scale,
                            .c = device_allocate(c_bytes),
                            .c_type = MXFP4_TYPE_FP32};
    describe_operation(op, &args);
    assert_int_equal(mxfp4_workspace_bytes(context, &args, &args.workspace_bytes), MXFP4_OK);
    args.workspace = device_allocate(args.workspace_bytes + 1);
    assert_true(device_fill(args.c, 0x55, c_bytes, NULL));
    assert_int_equal(mxfp4_gemm(context, &args), MXFP4_OK);

    float *c = test_malloc(c_bytes);
    if (!device_wait(NULL) || !device_download(c, args.c, c_bytes))
        fail_msg("%s", device_error());
    void *buffers[] = {a, b, a_scale, b_scale, args.c, args.workspace};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        device_free(buffers[i]);
    return c;
}

static double *decoded(unsigned type, pattern *bits, size_t rows, size_t columns) {
    double *values = test_malloc(rows * columns * sizeof *values);
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = type == TYPE_NONE ? 1 : decode_number(type, bits(type, i / columns, i % columns));
    return values;
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void assert_product_is_exact(mxfp4_context *context, const product *given) {
    uint32_t op = given->operation;
    size_t m = given->a.rows, n = given->b.rows, k = given->k;
    size_t group_k = OP_GROUP_K(op), group_rows = OP_B_GROUP_ROWS(op), groups = divide_up(k, group_k);
    double *a = decoded(OP_A_TYPE(op), given->a.values, m, k),
           *b = decoded(OP_B_TYPE(op), given->b.values, n, k);
    double *a_scales = decoded(OP_A_SCALE(op), given->a.scales, m, groups);
    double *b_scales = decoded(OP_B_SCALE(op), given->b.scales, divide_up(n, group_rows), groups);
    float *c = run_product(context, given);
    for (size_t i = 0; i < m * n; i++) {
        size_t row = i / n, column = i % n;
        double expected = 0;
        for (size_t g = 0, first = 0; g < groups; g++, first += group_k)
            expected += dot(a + row * k + first, b + column * k + first, smaller(group_k, k - first)) *
                        a_scales[row * groups + g] * b_scales[column / group_rows * groups + g];
        if (isnan(expected) ? !isnan(c[i]) : c[i] != expected) {
            char name[MXFP4_OPERATION_NAME_BYTES];
            mxfp4_operation_name(op, name);
            fail_msg("%s: C[%zu,%zu] is %.9g, not %.9g", name, row, column, c[i], expected);
        }
    }
    void *arrays[] = {a, b, a_scales, b_scales, c};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        test_free(arrays[i]);
}
