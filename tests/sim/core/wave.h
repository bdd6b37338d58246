/* The state of a running launch. Waves take turns from barrier to barrier, and workgroups run one by one.
 *
 * A load delivers its value at once, and its destination is flagged until an s_waitcnt covers it.
 * Every bit of a register or of LDS has a taint bit, set where hardware could hold anything. */
#ifndef SIM_WAVE_H
#define SIM_WAVE_H

#include <setjmp.h>

#include "module.h"
#include "numbers.h"

#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */
#define EACH_LANE_IN(lane, mask) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                            \
    for (uint64_t left_ = (mask), lane; left_ && (lane = __builtin_ctzll(left_), 1); left_ &= left_ - 1)
#define ALL_LANES UINT64_MAX

enum { MAX_WAVES = SIM_MAX_THREADS / LANES, TRACKED_LOADS = 128 };

typedef uint32_t lanes[LANES];

/* Operations on the first two finish in order. */
typedef enum { COUNTER_LDS, COUNTER_VECTOR, COUNTER_SCALAR, COUNTERS } counter;

/* Why bits are tainted. Where causes meet, the later in this list is reported. */
typedef enum {
    CAUSE_NONE,
    CAUSE_REGISTER,
    CAUSE_LDS,
    CAUSE_MEMORY,
    CAUSE_BUFFER_BOUND,
    CAUSE_PACKING,
} taint_cause;

/* A cause, above the index from 1 of the instruction that met it. Zero means no taint. */
typedef uint32_t origin;
enum { ORIGIN_CAUSE_SHIFT = 24 };

typedef struct {
    const instruction *writer, *reader; /* the reader is one that goes on reading after it has issued */
    uint32_t written_at, read_until;    /* on the wave's clock */
    uint32_t ticket;                    /* of the load that last wrote it */
    counter counter;
} register_history;

typedef struct {
    uint64_t instructions, mfmas, lds_conflicts;
} progress;

typedef struct {
    uint64_t passes;
    progress total;
} loop_counts;

typedef struct {
    uint32_t bytes;
    uint8_t data[SIM_LDS_BYTES + 16], taint[SIM_LDS_BYTES + 16];
    origin origin;                   /* of the latest tainted write */
    unsigned cell_shift;             /* races are tracked by dword, or by byte if the kernel needs that */
    uint32_t *written;               /* for each cell: ticket << 5 | wave << 1 | counter */
    uint32_t *read;                  /* for each cell and wave: a ticket */
    uint32_t latest_read[MAX_WAVES]; /* the highest of each wave's */
} lds_state;

/* Takes over the vector accesses of a launch that runs for its timing alone, and unchecked (clock/trace.c).
 */
struct transfer;
typedef struct {
    void (*global)(wave *w, const uint64_t *addresses, const uint8_t *in_range, struct transfer *loaded);
    void (*local)(wave *w, const lanes addresses, struct transfer *read, const struct transfer *written);
} access_tracer;

typedef struct {
    const access_tracer *tracer; /* or NULL */
    sim_kernel *kernel;
    const sim_launch *launch;
    const char *defect; /* MXFP4_SIM_DEFECT; NULL for a sound chip */
    uint8_t arguments[SIM_MAX_ARGUMENT_BYTES], argument_taint[SIM_MAX_ARGUMENT_BYTES];
    uint32_t workgroup[3];
    wave *waves;
    int wave_count;
    lds_state lds;
    sim_counts counts;
    loop_counts *loops;
    progress *loop_marks; /* for each wave and loop, where the wave stood when it last began a pass */
    sim_status status;
    jmp_buf stopped;
} machine;

struct wave {
    _Alignas(64) lanes vectors[REGISTERS - REG_V0];
    lanes vector_taint[REGISTERS - REG_V0]; /* meaningful only where the origin is not zero */
    uint32_t scalars[REG_V0], scalar_taint[REG_V0];
    origin origins[REGISTERS];
    register_history history[REGISTERS];

    machine *machine;
    int index;
    uint32_t serial;
    enum { WAVE_RUNNING, WAVE_AT_BARRIER, WAVE_ENDED } state;
    const instruction *current, *next;
    origin source_origin; /* not zero if a source register of the current instruction has any taint */
    uint32_t clock;       /* in wait states */
    progress progress;

    /* Tickets, counted from 1: given out, covered by a wait, and covered before the latest barrier. */
    uint32_t issued[COUNTERS], done[COUNTERS], published[COUNTERS];
    /* The dependent trips to memory made so far, and those made once an operation in flight has finished. */
    uint32_t trips, vector_trips[TRACKED_LOADS], scalar_trips;
    uint32_t argument_trips;
    bool awaits_arguments;
};

/* Where kernels see their arguments: no allocation is ever there. */
#define ARGUMENT_ADDRESS 0xB00000000000ULL

/* launch.c */
void set_arguments(machine *m);
void start_wave(wave *w);

/* wave.c */
void run_wave(wave *w);
__attribute__((format(printf, 2, 3))) _Noreturn void fault(const wave *w, const char *format, ...);
/* Stops because `what` is tainted. */
_Noreturn void fault_tainted(const wave *w, const char *what);
/* Stops, unless that is waived, because the instruction relies on disputed behaviour. */
void fault_unconfirmed(const wave *w, const char *behaviour);
origin origin_here(const wave *w, taint_cause cause);

/* hazards.c */
void check_operands(wave *w, const instruction *in);
void record_writes(wave *w, const instruction *in);
/* Issues a memory operation and returns its ticket. Its destinations are unusable until a wait covers it. */
uint32_t issue(wave *w, const instruction *in, counter which);
/* Forbids the vector ALU to overwrite a source for some wait states. */
void hold_source(wave *w, const operand *op, unsigned wait_states);

/* registers.c */
typedef struct {
    uint64_t bits, taint;
} scalar;

extern const lanes zero_lanes;
scalar read_scalar(const wave *w, const operand *op);
uint64_t read_defined_scalar(const wave *w, const operand *op, const char *what);
void write_scalar(wave *w, unsigned reg, unsigned count, scalar value, origin from);
/* `taint` may be NULL. */
void write_vector(wave *w, unsigned reg, uint64_t mask, const uint32_t *values, const uint32_t *taint,
                  origin from);
const uint32_t *read_defined_vector(const wave *w, unsigned reg, const char *what);
uint64_t nonzero_lanes(const uint32_t *values);

static inline uint64_t exec_mask(const wave *w) {
    return w->scalars[REG_EXEC] | (uint64_t)w->scalars[REG_EXEC + 1] << 32;
}

static inline const uint32_t *vector_of(const wave *w, unsigned reg) {
    return w->vectors[reg - REG_V0];
}

static inline const uint32_t *taint_of(const wave *w, unsigned reg) {
    return w->origins[reg] ? w->vector_taint[reg - REG_V0] : zero_lanes;
}

static inline bool is_waived(const wave *w, unsigned check) {
    return w->machine->launch->waived & check;
}

static inline bool has_defect(const wave *w, const char *name) {
    return w->machine->defect && strcmp(w->machine->defect, name) == 0;
}

/* Whether a value is zero can be known even though some of its bits are not. */
static inline bool zeroness_is_tainted(scalar value) {
    return value.taint && !(value.bits & ~value.taint);
}

#endif
