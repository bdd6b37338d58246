#include "summary.h"

#include "abi.h"
#include "operation.h"
#include "routing.h"
#include "support/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double matrix_bytes(uint32_t operation, unsigned type, unsigned scale, double rows, double group_rows,
                           double k) {
    double scales = ceil(rows / group_rows) * ceil(k / OP_GROUP_K(operation));
    return (rows * k * mxfp4_type_bits(type) + scales * mxfp4_type_bits(scale)) / 8;
}

static double weight_bytes(uint32_t op, double n, double k) {
    return matrix_bytes(op, OP_B_TYPE(op), OP_B_SCALE(op), n, OP_B_GROUP_ROWS(op), k);
}

static double timed_experts(const shape *size) {
    enum { ROUTINGS = 8, MOST_TOKENS = 4096 }; /* more tokens find few more experts */
    routing_size drawn = {smaller(size->m, MOST_TOKENS), size->experts, size->top_k};
    int32_t *slots = allocate(drawn.tokens * drawn.top_k, sizeof *slots);
    size_t total = 0;
    for (size_t i = 0; i < ROUTINGS; i++)
        draw_timed_routing(drawn, i, &total, slots);
    free(slots);
    return (double)total / ROUTINGS;
}

double shape_bytes(const shape *size) {
    uint32_t op = mxfp4_formats_of(size->operation);
    double input = matrix_bytes(op, OP_A_TYPE(op), OP_A_SCALE(op), size->m, 1, size->k);
    if (shape_kind(size) == MXFP4_KIND_DENSE)
        return input + weight_bytes(op, size->n, size->k) + 2.0 * size->m * size->n;
    double expert = weight_bytes(op, 2.0 * size->n, size->k) + weight_bytes(op, size->k, size->n);
    return input + timed_experts(size) * expert + 2.0 * size->m * size->k;
}

double shape_flops(const shape *size) {
    return 2.0 * size->m * size->n * size->k * mxfp4_products_of(size);
}

const char *size_labels(mxfp4_kind kind, const char *separator, char labels[MXFP4_SHAPE_TEXT_BYTES]) {
    size_t length = 0;
    for (const mxfp4_field *field = mxfp4_fields; field < mxfp4_fields + MXFP4_FIELD_COUNT; field++) {
        if (field->form != MXFP4_FORM_SIZE || !field->uses[kind].label)
            continue;
        format_into(labels + length, MXFP4_SHAPE_TEXT_BYTES - length, "%s%s", length ? separator : "",
                    field->uses[kind].label);
        length = strlen(labels);
    }
    return labels;
}

roofline peaks_of(const catalog *target, const result *row) {
    return is_own_architecture(row) ? device_roofline(target, row->size.operation, row->device)
                                    : (roofline){0};
}

time_floor floor_of(const catalog *target, const result *row) {
    roofline peaks = peaks_of(target, row);
    double memory = peaks.bytes_per_ns > 0 ? shape_bytes(&row->size) / peaks.bytes_per_ns : 0;
    double arithmetic = peaks.flops_per_ns > 0 ? shape_flops(&row->size) / peaks.flops_per_ns : 0;
    return (time_floor){fmax(memory, arithmetic) / 1000, memory >= arithmetic ? "bandwidth" : "compute"};
}

double gain_of(const result *row) {
    return row->median_us > 0 ? row->default_us / row->median_us : 0;
}

double invariance_cost_of(const result *row) {
    return row->unconstrained_us > 0 ? row->median_us / row->unconstrained_us : 0;
}

void mean_add(geometric_mean *mean, double value) {
    if (value > 0) {
        mean->log_sum += log(value);
        mean->count++;
    }
}

double mean_value(const geometric_mean *mean) {
    return mean->count ? exp(mean->log_sum / (double)mean->count) : 0;
}

static void print_row(const catalog *target, const result *row, int width) {
    char time[32] = "simulated", spread[32] = "-", gain[32] = "-", share[32] = "-";
    time_floor least = floor_of(target, row);
    if (row->median_us > 0) {
        format_into(time, sizeof time, "%.2f", row->median_us);
        format_into(spread, sizeof spread, "%.1f%%", 100 * row->spread_us / row->median_us);
    }
    if (gain_of(row) > 0)
        format_into(gain, sizeof gain, "%.2fx", gain_of(row));
    if (row->median_us > 0 && least.microseconds > 0)
        format_into(share, sizeof share, "%.0f%% %s", 100 * least.microseconds / row->median_us, least.bound);
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    printf("%-*s %10s %7s %7s %14s  %s%s\n", width, mxfp4_sizes_text(&row->size, ",", sizes), time, spread,
           gain, share, row->kernel, row->size.batch_invariant ? " (batch-invariant)" : "");
}

/* Returns the width of the first column. */
static int print_headings(mxfp4_kind kind) {
    enum { LEAST_WIDTH = 20 };
    char labels[MXFP4_SHAPE_TEXT_BYTES];
    int width = (int)larger(strlen(size_labels(kind, ",", labels)), LEAST_WIDTH);
    printf("%-*s %10s %7s %7s %14s  %s\n", width, labels, "time (us)", "spread", "gain", "of the floor",
           "winner");
    return width;
}

void print_summary(const catalog *target, const result_list *rows) {
    if (!rows->count)
        return;
    geometric_mean time = {0}, gain = {0}, invariance = {0};
    int width = 0;
    for (const result *row = rows->items; row < rows->items + rows->count; row++) {
        if (row == rows->items || shape_kind(&row->size) != shape_kind(&row[-1].size))
            width = print_headings(shape_kind(&row->size));
        print_row(target, row, width);
        mean_add(&time, row->median_us);
        mean_add(&gain, gain_of(row));
        mean_add(&invariance, invariance_cost_of(row));
    }
    if (gain.count)
        printf("Geometric mean on %s: %.2f us, and a gain of %.2fx over the default kernels.\n",
               rows->items->device, mean_value(&time), mean_value(&gain));
    if (invariance.count)
        printf("Batch invariance costs %.2fx the time of an ordinary call (geometric mean).\n",
               mean_value(&invariance));
    if (rows->items->origin == MXFP4_ORIGIN_SIMULATED)
        printf("The device is simulated, so nothing was measured.\n");
}
