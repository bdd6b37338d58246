/* One compute unit, the busiest, is played. The rest of the chip enters as its surroundings: its share of
 * each bandwidth, where its lines come from, and the clock that the chip's power allows. */
#include "estimate.h"

#include <math.h>

const char *const activity_names[SPENT_KINDS] = {[SPENT_LAUNCH] = "launch",
                                                 [SPENT_CODE] = "code",
                                                 [SPENT_DISPATCH] = "dispatch",
                                                 [SPENT_SCALAR] = "scalar",
                                                 [SPENT_VECTOR] = "vector",
                                                 [SPENT_MFMA] = "mfma",
                                                 [SPENT_LDS] = "lds",
                                                 [SPENT_SCALAR_LOADS] = "scalar-loads",
                                                 [SPENT_MEMORY_ISSUE] = "memory-issue",
                                                 [SPENT_MEMORY_WAIT] = "memory-wait",
                                                 [SPENT_BARRIER] = "barrier",
                                                 [SPENT_STORES] = "stores"};
const char *const limit_names[LIMIT_KINDS] = {
    [LIMIT_MFMA] = "mfma", [LIMIT_ISSUE] = "issue",         [LIMIT_LDS] = "lds",
    [LIMIT_L1] = "l1",     [LIMIT_IN_FLIGHT] = "in-flight", [LIMIT_FABRIC] = "fabric",
    [LIMIT_HBM] = "hbm",   [LIMIT_STORES] = "stores"};

/* What one workgroup asks of its compute unit, in cycles. */
typedef struct {
    double mfma, issue, lds, l1;
    double recent_lines;
} demand;

/* The share of a buffer's lines that are in HBM alone when a round first asks for them. */
typedef struct {
    double first_round, later_rounds, overall;
} coldness;

typedef struct {
    const chip *model;
    const launch_profile *profile;
    uint64_t working, per_unit;
    double active_units, hbm_bytes, fabric_bytes, stored_bytes;
    demand workgroup;
    coldness cold[PROFILE_BUFFERS];
} launch_model;

static uint64_t divide_up(uint64_t a, uint64_t b) {
    return (a + b - 1) / b;
}

static uint64_t working_workgroups(const launch_profile *profile) {
    return profile->workgroups - profile->idle_workgroups;
}

static double touched_bytes(const launch_profile *profile, const buffer_use *buffer) {
    double each = buffer->new_bytes * buffer->chip_share + buffer->stored_bytes;
    return fmin((double)buffer->bytes, each * (double)working_workgroups(profile));
}

static bool is_touched_before(const launch_profile *launches, size_t launch, uint64_t address) {
    for (const launch_profile *earlier = launches; earlier < launches + launch; earlier++)
        for (uint32_t i = 0; i < earlier->buffer_count; i++)
            if (earlier->buffers[i].address == address)
                return true;
    return false;
}

/* The share of some data that is still in the Infinity Cache after so many bytes have passed through it. The
 * edge is assumed to be soft, since addresses do not fill its channels and sets evenly. */
static double survivors(double bytes) {
    return 1 / (1 + pow(bytes / INFINITY_CACHE_BYTES, 4));
}

static demand demand_of(const launch_profile *profile, const workgroup_trace *trace) {
    demand total = {0};
    double simd_issue = 0, longest = 0;
    for (const wave_trace *wave = trace->waves; wave < trace->waves + profile->waves; wave++) {
        uint64_t cycles[STEP_KINDS] = {0}, slots = 0, mfma_slots = 0, recent = 0;
        for (const wave_step *at = wave->steps; at < wave->steps + wave->count; at++) {
            cycles[at->kind] += at->cycles;
            slots += at->scalar_slots + (at->kind > STEP_MFMA);
            mfma_slots += at->kind == STEP_MFMA ? at->issue_slots : 0;
            recent += at->kind == STEP_LOAD ? at->recent_lines : 0;
        }
        double vector = (double)(cycles[STEP_VECTOR] + mfma_slots * ISSUE_CYCLES);
        total.mfma += (double)cycles[STEP_MFMA] / CU_SIMDS;
        total.lds += (double)cycles[STEP_LDS];
        total.l1 += (double)(cycles[STEP_LOAD] + cycles[STEP_STORE]);
        total.recent_lines += (double)recent;
        simd_issue += vector / CU_SIMDS;
        longest = fmax(longest, vector + (double)slots * ISSUE_CYCLES);
    }
    total.issue = fmax(simd_issue, longest / profile->resident);
    return total;
}

static demand mean_demand(const launch_profile *profile) {
    demand mean = {0};
    for (const workgroup_trace *trace = profile->working; trace < profile->working + profile->size_count;
         trace++) {
        demand own = demand_of(profile, trace);
        mean.mfma += trace->share * own.mfma;
        mean.issue += trace->share * own.issue;
        mean.lds += trace->share * own.lds;
        mean.l1 += trace->share * own.l1;
        mean.recent_lines += trace->share * own.recent_lines;
    }
    return mean;
}

/* Each byte of a buffer comes from HBM at most once, unless the buffer itself outgrows the cache. */
static coldness coldness_of(const launch_model *launch, const buffer_use *buffer, double cold_before) {
    double round = fmin((double)launch->working, (double)CHIP_CUS * launch->profile->resident);
    double each = buffer->new_bytes * buffer->chip_share, size = (double)buffer->bytes;
    double first = each * round, rest = each * ((double)launch->working - round);
    double evicted = 1 - survivors(size);
    double first_new = fmin(1, size / fmax(first, 1)),
           rest_new = fmin(1, fmax(size - first, 0) / fmax(rest, 1));
    coldness cold = {first_new * cold_before + (1 - first_new) * evicted,
                     rest_new * cold_before + (1 - rest_new) * evicted, 0};
    cold.overall = (cold.first_round * first + cold.later_rounds * rest) / fmax(first + rest, 1);
    return cold;
}

static line_cost cost_of_line(const launch_model *launch, const buffer_use *buffer, double cold, double ghz,
                              double load) {
    const double *constants = launch->model->of;
    double latency = cold * constants[HBM_NS] + (1 - cold) * constants[INFINITY_CACHE_NS];
    double bytes = LINE_BYTES * launch->active_units * ghz;
    return (line_cost){latency * (1 + constants[QUEUEING] * load) * ghz,
                       bytes * buffer->xcd_share / constants[FABRIC_BYTES_PER_NS],
                       bytes * buffer->chip_share * cold / constants[HBM_BYTES_PER_NS]};
}

/* The harder the chip multiplies, the lower the clock that its power allows. */
static double clock_for(const launch_model *launch, double ns) {
    const double *constants = launch->model->of;
    double busy = launch->workgroup.mfma * (double)launch->working / CHIP_CUS / constants[PEAK_GHZ] / ns;
    return constants[PEAK_GHZ] / (1 + constants[MFMA_SLOWDOWN] * busy);
}

/* Adds a share of the time of `count` workgroups of one kind. Two rounds and the remainder are played; the
 * second round stands for those that are left out. */
static void add_workgroups(const launch_model *launch, const surroundings *around,
                           const workgroup_trace *trace, uint64_t count, double share,
                           launch_estimate *estimate) {
    uint32_t resident = launch->profile->resident;
    uint64_t skipped_rounds = count / resident > 2 ? count / resident - 2 : 0;
    unit_timing unit = time_compute_unit(launch->model, around, launch->profile, trace,
                                         (uint32_t)(count - skipped_rounds * resident));
    double ns = share * (unit.cycles + (double)skipped_rounds * unit.round_cycles) / estimate->ghz, total = 0;
    for (int i = 0; i < SPENT_KINDS; i++)
        total += unit.spent[i] += (double)(1 + skipped_rounds) * unit.spent_in_round[i];
    for (int i = 0; i < SPENT_KINDS; i++)
        estimate->spent_ns[i] += ns * unit.spent[i] / total;
    estimate->ns += ns;
}

static void find_limits(const launch_model *launch, const surroundings *around, launch_estimate *estimate) {
    const double *constants = launch->model->of;
    const launch_profile *profile = launch->profile;
    double ns_per_cycle = (double)launch->per_unit / estimate->ghz, *limits = estimate->limit_ns;
    double first = fmin(1, profile->resident / fmax((double)launch->per_unit, 1));
    double line_cycles = launch->workgroup.recent_lines * constants[L2_LATENCY_CYCLES];
    for (uint32_t i = 0; i < profile->buffer_count; i++)
        line_cycles +=
            profile->buffers[i].new_bytes / LINE_BYTES *
            (first * around->first_round[i].latency + (1 - first) * around->later_rounds[i].latency);
    limits[LIMIT_MFMA] = launch->workgroup.mfma * ns_per_cycle;
    limits[LIMIT_ISSUE] = launch->workgroup.issue * ns_per_cycle;
    limits[LIMIT_LDS] = launch->workgroup.lds * ns_per_cycle;
    limits[LIMIT_L1] = launch->workgroup.l1 * ns_per_cycle;
    limits[LIMIT_IN_FLIGHT] = line_cycles * LINE_BYTES / L1_BYTES * ns_per_cycle;
    limits[LIMIT_FABRIC] = launch->fabric_bytes / constants[FABRIC_BYTES_PER_NS];
    limits[LIMIT_HBM] = launch->hbm_bytes / constants[HBM_BYTES_PER_NS];
    limits[LIMIT_STORES] = launch->stored_bytes / constants[STORE_BYTES_PER_NS];
}

/* The clock, and the queues at memory, depend on how long the launch takes: here, `assumed_ns`. */
static surroundings surroundings_for(const launch_model *launch, double assumed_ns,
                                     launch_estimate *estimate) {
    const double *constants = launch->model->of;
    const launch_profile *profile = launch->profile;
    double ghz = clock_for(launch, assumed_ns);
    double load = fmin(1, launch->fabric_bytes / constants[FABRIC_BYTES_PER_NS] / assumed_ns);
    surroundings around = {
        .store_cycles = STORE_UNIT_BYTES * launch->active_units * ghz / constants[STORE_BYTES_PER_NS],
        .scalar_latency = constants[INFINITY_CACHE_NS] * ghz,
        .wave_start = constants[WAVE_START_CYCLES] * fmax(1, launch->active_units / CHIP_SHADER_ENGINES)};
    for (uint32_t i = 0; i < profile->buffer_count; i++) {
        around.first_round[i] =
            cost_of_line(launch, &profile->buffers[i], launch->cold[i].first_round, ghz, load);
        around.later_rounds[i] =
            cost_of_line(launch, &profile->buffers[i], launch->cold[i].later_rounds, ghz, load);
    }
    *estimate = (launch_estimate){.ghz = ghz};
    estimate->spent_ns[SPENT_LAUNCH] = constants[LAUNCH_NS];
    for (const workgroup_trace *trace = profile->working; trace < profile->working + profile->size_count;
         trace++)
        estimate->spent_ns[SPENT_CODE] +=
            trace->share * constants[CODE_NS_PER_KIB] * trace->code_bytes / 1024;
    estimate->ns = estimate->spent_ns[SPENT_LAUNCH] + estimate->spent_ns[SPENT_CODE];
    find_limits(launch, &around, estimate);
    return around;
}

static launch_estimate play(const launch_model *launch, double assumed_ns) {
    const launch_profile *profile = launch->profile;
    launch_estimate estimate;
    surroundings around = surroundings_for(launch, assumed_ns, &estimate);
    for (const workgroup_trace *trace = profile->working; trace < profile->working + profile->size_count;
         trace++)
        add_workgroups(launch, &around, trace, launch->per_unit, trace->share, &estimate);
    uint64_t idle = divide_up(profile->workgroups, CHIP_CUS) - launch->per_unit;
    /* Idle workgroups that fit beside the working ones delay nothing. */
    if (!launch->per_unit || (idle && launch->per_unit + idle > profile->resident))
        add_workgroups(launch, &around, &profile->idle, idle, 1, &estimate);
    /* Where rounds overlap, the second can be quicker than memory could keep up. */
    double played = estimate.ns - estimate.spent_ns[SPENT_LAUNCH] - estimate.spent_ns[SPENT_CODE];
    double shortfall = fmax(0, fmax(estimate.limit_ns[LIMIT_HBM], estimate.limit_ns[LIMIT_STORES]) - played);
    estimate.spent_ns[SPENT_MEMORY_WAIT] += shortfall;
    estimate.ns += shortfall;
    return estimate;
}

/* A first guess at the time, from the limits alone. */
static double guess_ns(const launch_model *launch) {
    double ns = INFINITY;
    for (int pass = 0; pass < 6; pass++) {
        launch_estimate limits;
        surroundings_for(launch, ns, &limits);
        double worst = 0;
        for (int i = 0; i < LIMIT_KINDS; i++)
            worst = fmax(worst, limits.limit_ns[i]);
        ns = limits.ns + worst;
    }
    return ns;
}

/* Seeks the time that gives itself back when it is assumed, by a secant through two plays. */
static launch_estimate settle(const launch_model *launch) {
    double guess = guess_ns(launch);
    launch_estimate first = play(launch, guess), second = play(launch, first.ns);
    double first_miss = first.ns - guess, second_miss = second.ns - first.ns;
    if (first_miss * second_miss >= 0)
        return second;
    double ns = first.ns + (guess - first.ns) * second_miss / (second_miss - first_miss);
    double fixed = second.spent_ns[SPENT_LAUNCH] + second.spent_ns[SPENT_CODE];
    for (int i = SPENT_DISPATCH; i < SPENT_KINDS; i++)
        second.spent_ns[i] *= (ns - fixed) / (second.ns - fixed);
    second.ns = ns;
    return second;
}

double estimate_call(const chip *model, const launch_profile *launches, size_t count, unsigned copies,
                     launch_estimate *estimates) {
    double footprint = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        for (const buffer_use *buffer = launches[i].buffers;
             buffer < launches[i].buffers + launches[i].buffer_count; buffer++)
            footprint +=
                is_touched_before(launches, i, buffer->address) ? 0 : touched_bytes(&launches[i], buffer);
    double cold_at_first = copies == COLD_BUFFERS ? 1 : 1 - survivors(footprint * copies);

    for (size_t i = 0; i < count; i++) {
        const launch_profile *profile = &launches[i];
        launch_model launch = {.model = model,
                               .profile = profile,
                               .working = working_workgroups(profile),
                               .workgroup = mean_demand(profile)};
        double working = (double)launch.working;
        launch.per_unit = divide_up(launch.working, CHIP_CUS);
        launch.active_units = working / fmax((double)launch.per_unit, 1);
        for (uint32_t b = 0; b < profile->buffer_count; b++) {
            const buffer_use *buffer = &profile->buffers[b];
            bool touched = buffer->cached || is_touched_before(launches, i, buffer->address);
            launch.cold[b] = coldness_of(
                &launch, buffer, touched ? 1 - survivors(touched_bytes(profile, buffer)) : cold_at_first);
            launch.fabric_bytes += working * buffer->new_bytes * buffer->xcd_share;
            launch.hbm_bytes += working * buffer->new_bytes * buffer->chip_share * launch.cold[b].overall;
            launch.stored_bytes += working * buffer->stored_bytes;
        }
        estimates[i] = settle(&launch);
        total += estimates[i].ns;
    }
    return total;
}
