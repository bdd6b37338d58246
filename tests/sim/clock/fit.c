#include "fit.h"

#include <math.h>
#include <stdlib.h>

#include "core/message.h"

static const double typical_error = 0.05, nudge = 0.04, longest_step = 0.5;

typedef double equations[CHIP_CONSTANTS][CHIP_CONSTANTS + 1];

double log_error(const chip *model, const measured_launch *launch) {
    launch_estimate estimate;
    return log(estimate_call(model, &launch->profile, 1, launch->copies, &estimate) / launch->ns);
}

static double loss_of(double error) {
    return hypot(error, typical_error) - typical_error;
}

/* Adds a launch to the weighted normal equations, and returns its loss. */
static double add_launch(equations normal, const chip *model, const bool *varied,
                         const measured_launch *launch) {
    double error = log_error(model, launch), row[CHIP_CONSTANTS + 1] = {[CHIP_CONSTANTS] = -error};
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        if (varied[i]) {
            chip nudged = *model;
            nudged.of[i] *= exp(nudge);
            row[i] = (log_error(&nudged, launch) - error) / nudge;
        }
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        for (int j = 0; j <= CHIP_CONSTANTS; j++)
            normal[i][j] += row[i] * row[j] / hypot(error, typical_error);
    return loss_of(error);
}

/* Gauss-Jordan elimination: with the damping, the matrix is positive definite and needs no pivoting. */
static chip take_step(const chip *model, equations normal, double damping) {
    equations left;
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        for (int j = 0; j <= CHIP_CONSTANTS; j++)
            left[i][j] = normal[i][j] + (i == j ? damping : 0);
    for (int pivot = 0; pivot < CHIP_CONSTANTS; pivot++)
        for (int i = 0; i < CHIP_CONSTANTS; i++) {
            double factor = i == pivot ? 0 : left[i][pivot] / left[pivot][pivot];
            for (int j = pivot; j <= CHIP_CONSTANTS; j++)
                left[i][j] -= factor * left[pivot][j];
        }
    chip moved = *model;
    for (int i = 0; i < CHIP_CONSTANTS; i++)
        moved.of[i] *= exp(fmax(-longest_step, fmin(longest_step, left[i][CHIP_CONSTANTS] / left[i][i])));
    return moved;
}

double improve_fit(chip *model, const bool varied[CHIP_CONSTANTS], const measured_launch *launches,
                   size_t count) {
    static const double dampings[] = {0.002, 0.02, 0.2, 2};
    equations normal = {{0}};
    double loss = 0;
    for (size_t i = 0; i < count; i++)
        loss += add_launch(normal, model, varied, &launches[i]);
    for (size_t attempt = 0; attempt < sizeof dampings / sizeof *dampings; attempt++) {
        chip moved = take_step(model, normal, dampings[attempt] * (double)count);
        double moved_loss = 0;
        for (size_t i = 0; i < count; i++)
            moved_loss += loss_of(log_error(&moved, &launches[i]));
        if (moved_loss < loss) {
            *model = moved;
            return moved_loss / (double)count;
        }
    }
    return loss / (double)count;
}
