#include "choice.h"

#include <math.h>

/* For normal noise, a median's standard error is this many interquartile ranges over the root of n. */
static const double MEDIAN_ERROR = 0.93;

static const double STANDARD_ERRORS = 3;

/* Less than this does not outlast a change of clocks or of card, however steady the samples are. */
static const double SMALLEST_GAIN = 0.01;

/* Of the median: the largest interquartile range of steady samples. */
static const double STEADY_SPREAD = 0.2;

bool is_steady(summary time) {
    return time.spread <= STEADY_SPREAD * time.median;
}

static double relative_spread(summary time) {
    return time.spread / time.median;
}

/* One kernel's spread can be small by luck, so none counts for less than the mean of all in the round. */
static bool beats(summary a, summary b, double mean_spread, size_t samples) {
    double spread = hypot(fmax(relative_spread(a), mean_spread), fmax(relative_spread(b), mean_spread));
    double margin = fmax(SMALLEST_GAIN, STANDARD_ERRORS * MEDIAN_ERROR * spread / sqrt((double)samples));
    return a.median * (1 + margin) < b.median;
}

bool is_faster(summary a, summary b, size_t samples) {
    return beats(a, b, (relative_spread(a) + relative_spread(b)) / 2, samples);
}

int choose_winner(const contender *contenders, size_t count, size_t samples) {
    const contender *end = contenders + count, *fallback = NULL, *fastest = NULL, *held = NULL;
    double mean_spread = 0;
    for (const contender *each = contenders; each < end; each++) {
        mean_spread += relative_spread(each->time) / (double)count;
        if (each->eligible && each->is_default)
            fallback = each;
    }
    for (const contender *each = contenders; each < end; each++) {
        if (!each->eligible || (fallback && !beats(each->time, fallback->time, mean_spread, samples)))
            continue;
        if (!fastest || each->time.median < fastest->time.median)
            fastest = each;
        if (each->held && (!held || each->time.median < held->time.median))
            held = each;
    }
    const contender *winner =
        held && !beats(fastest->time, held->time, mean_spread, samples) ? held : fastest;
    winner = winner ? winner : fallback;
    return winner ? (int)(winner - contenders) : -1;
}
