#include "gain.h"

#include "search/choice.h"

/* Other work only ever adds time, so a median that lies further above the fastest sample was disturbed,
 * however steadily. */
static const double UNDISTURBED_RATIO = 1.3;

static bool is_undisturbed(summary time, const double sorted[GAIN_SAMPLES]) {
    return is_steady(time) && time.median <= UNDISTURBED_RATIO * sorted[0];
}

gain measure_gain(double tuned[GAIN_SAMPLES], double untuned[GAIN_SAMPLES]) {
    gain found = {summarize(tuned, GAIN_SAMPLES), summarize(untuned, GAIN_SAMPLES), 0};
    if (!is_undisturbed(found.tuned, tuned) || !is_undisturbed(found.untuned, untuned))
        return found;
    bool differ = is_faster(found.tuned, found.untuned, GAIN_SAMPLES) ||
                  is_faster(found.untuned, found.tuned, GAIN_SAMPLES);
    found.ratio = differ ? found.untuned.median / found.tuned.median : 1;
    return found;
}
