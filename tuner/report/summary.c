#include "summary.h"

#include "abi.h"
#include "operation.h"

#include <math.h>
#include <stdio.h>

static double operand_bytes(unsigned type, unsigned scale, double rows, double group_rows,
                            const shape *size) {
    double scales = ceil(rows / group_rows) * ceil((double)size->k / OP_GROUP_K(size->operation));
    return (rows * size->k * mxfp4_type_bits(type) + scales * mxfp4_type_bits(scale)) / 8;
}

double shape_bytes(const shape *size) {
    uint32_t op = size->operation;
    return operand_bytes(OP_A_TYPE(op), OP_A_SCALE(op), size->m, 1, size) +
           operand_bytes(OP_B_TYPE(op), OP_B_SCALE(op), size->n, OP_B_GROUP_ROWS(op), size) +
           2.0 * size->m * size->n;
}

double shape_flops(const shape *size) {
    return 2.0 * size->m * size->n * size->k;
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

static void print_row(const catalog *target, const result *row) {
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
    printf("%6u %6u %6u %10s %7s %7s %14s  %s%s\n", row->size.m, row->size.n, row->size.k, time, spread, gain,
           share, row->kernel, row->size.batch_invariant ? " (batch-invariant)" : "");
}

void print_summary(const catalog *target, const result_list *rows) {
    if (!rows->count)
        return;
    geometric_mean time = {0}, gain = {0}, invariance = {0};
    printf("%6s %6s %6s %10s %7s %7s %14s  %s\n", "M", "N", "K", "time (us)", "spread", "gain",
           "of the floor", "winner");
    for (const result *row = rows->items; row < rows->items + rows->count; row++) {
        print_row(target, row);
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
