/* An access is ordered before another wave's if an s_waitcnt covered it before a barrier that both waves met.
 * Each cell remembers its latest write and each wave's latest read, so a race shows whichever wave runs
 * first. */
#include "lds.h"

#include "message.h"

enum { STAMP_TICKET_SHIFT = 5, WRITERS = 1 << STAMP_TICKET_SHIFT };

static size_t cell_count(const lds_state *lds) {
    return (lds->bytes >> lds->cell_shift) + 1;
}

void lds_begin_launch(machine *m) {
    static uint32_t *marks;
    static size_t capacity;
    lds_state *lds = &m->lds;
    lds->bytes = m->kernel->info.lds_bytes + m->launch->dynamic_lds_bytes;
    lds->cell_shift = m->kernel->has_narrow_lds_access ? 0 : 2;
    size_t needed = cell_count(lds) * (1 + m->wave_count);
    if (!marks || needed > capacity)
        marks = resize(marks, capacity = needed, sizeof *marks);
    lds->written = memset(marks, 0, needed * sizeof *marks);
    lds->read = marks + cell_count(lds);
    memset(lds->latest_read, 0, sizeof lds->latest_read);
}

void lds_begin_workgroup(lds_state *lds) {
    memset(lds->taint, 0xFF, lds->bytes);
    lds->origin = 0;
}

/* For each wave and counter, the latest ticket that is ordered before an access by `w` on `which`. */
static void find_ordered(const wave *w, counter which, uint32_t ordered[WRITERS]) {
    const machine *m = w->machine;
    for (int i = 0; i < 2 * m->wave_count; i++) {
        const wave *other = &m->waves[i / 2];
        counter theirs = (counter)(i % 2);
        ordered[i] = other != w        ? other->published[theirs]
                     : theirs == which ? w->issued[theirs]
                                       : w->done[theirs];
    }
}

static bool is_unordered(uint32_t stamp, const uint32_t ordered[WRITERS]) {
    return stamp >> STAMP_TICKET_SHIFT > ordered[stamp % WRITERS];
}

static _Noreturn void fault_race(const wave *w, size_t cell, int other, const char *access) {
    size_t byte = cell << w->machine->lds.cell_shift;
    if (other == w->index)
        fault(w, "LDS byte %zu has a %s in flight that no s_waitcnt has covered", byte, access);
    fault(w,
          "LDS race on byte %zu: wave %d's %s is not ordered before this by an s_waitcnt and then a barrier",
          byte, other, access);
}

static _Noreturn void fault_write_race(const wave *w, size_t cell) {
    uint32_t writer = w->machine->lds.written[cell] % WRITERS;
    fault_race(w, cell, (int)writer / 2, writer % 2 == COUNTER_VECTOR ? "load into LDS" : "write");
}

static void check_bounds(const wave *w, const lanes addresses, const transfer *t) {
    uint32_t size = w->machine->lds.bytes;
    uint32_t highest = 0;
    EACH_LANE(lane) {
        highest = max_u32(highest, addresses[lane]);
    }
    EACH_LANE_IN(lane, (uint64_t)highest + t->bytes > size ? t->mask : 0) {
        if ((uint64_t)addresses[lane] + t->bytes > size)
            fault(w, "lane %d accesses %u bytes at %u, outside the %u bytes of LDS", (int)lane, t->bytes,
                  addresses[lane], size);
    }
    w->machine->counts.lds_bytes += t->bytes * __builtin_popcountll(t->mask);
}

void lds_read(wave *w, const lanes addresses, transfer *t) {
    if (w->machine->tracer) {
        w->machine->tracer->local(w, addresses, t, NULL);
        return;
    }
    lds_state *lds = &w->machine->lds;
    uint32_t ordered[WRITERS] = {0}, *read = lds->read + w->index * cell_count(lds), any_taint[4] = {0};
    const uint32_t ticket = w->issued[COUNTER_LDS], bytes = t->bytes, shift = lds->cell_shift,
                   *written = lds->written;
    find_ordered(w, COUNTER_LDS, ordered);
    check_bounds(w, addresses, t);
    lds->latest_read[w->index] = ticket;
    EACH_LANE_IN(lane, t->mask) {
        uint32_t at = addresses[lane];
        for (size_t cell = at >> shift; cell <= (at + bytes - 1) >> shift; cell++) {
            if (is_unordered(written[cell], ordered))
                fault_write_race(w, cell);
            read[cell] = ticket;
        }
        memcpy(t->data[lane], lds->data + at, sizeof t->data[lane]);
        memcpy(t->taint[lane], lds->taint + at, sizeof t->taint[lane]);
        for (int i = 0; i < 4; i++)
            any_taint[i] |= t->taint[lane][i];
    }
    for (unsigned i = 0; 4 * i < bytes; i++)
        if (any_taint[i] & low_mask(8 * bytes))
            t->origin = max_u32(lds->origin, origin_here(w, CAUSE_LDS));
}

/* A bit for each wave that has an unordered read anywhere. */
static uint64_t find_readers(const machine *m, const uint32_t ordered[WRITERS]) {
    uint64_t readers = 0;
    for (int other = 0; other < m->wave_count; other++)
        readers |= (uint64_t)(m->lds.latest_read[other] > ordered[2 * other + COUNTER_LDS]) << other;
    return readers;
}

static void check_readers(const wave *w, uint64_t readers, size_t first, size_t end,
                          const uint32_t ordered[WRITERS]) {
    const lds_state *lds = &w->machine->lds;
    EACH_LANE_IN(other, readers) {
        const uint32_t *read = lds->read + other * cell_count(lds), limit = ordered[2 * other + COUNTER_LDS];
        uint32_t latest = 0;
        for (size_t cell = first; cell < end; cell++)
            latest = max_u32(latest, read[cell]);
        if (latest <= limit)
            continue;
        for (size_t cell = first; cell < end; cell++)
            if (read[cell] > limit)
                fault_race(w, cell, (int)other, "read");
    }
}

/* Writes what adjacent lanes put side by side, from `first_lane` on. */
static void write_run(wave *w, uint32_t at, const transfer *t, int first_lane, int lane_count, uint32_t stamp,
                      uint64_t readers, const uint32_t ordered[WRITERS]) {
    lds_state *lds = &w->machine->lds;
    size_t bytes = t->bytes * lane_count, first = at >> lds->cell_shift;
    size_t end = ((at + bytes - 1) >> lds->cell_shift) + 1;
    const void *data = t->data[first_lane];
    check_readers(w, readers, first, end, ordered);
    for (size_t cell = first; cell < end; cell++) {
        /* Two waves may write the same value: their order cannot matter. */
        if (is_unordered(lds->written[cell], ordered) && memcmp(lds->data + at, data, bytes) != 0)
            fault_write_race(w, cell);
        lds->written[cell] = stamp;
    }
    memcpy(lds->data + at, data, bytes);
    if (t->origin)
        memcpy(lds->taint + at, t->taint[first_lane], bytes);
    else
        memset(lds->taint + at, 0, bytes);
}

void lds_write(wave *w, const lanes addresses, const transfer *t, counter which) {
    if (w->machine->tracer) {
        w->machine->tracer->local(w, addresses, NULL, t);
        return;
    }
    uint32_t ordered[WRITERS] = {0}, stamp = w->issued[which] << STAMP_TICKET_SHIFT | w->index << 1 | which;
    find_ordered(w, which, ordered);
    check_bounds(w, addresses, t);
    uint64_t readers = find_readers(w->machine, ordered);
    for (int lane = 0, count; lane < LANES; lane += count) {
        count = 1;
        if (!(t->mask >> lane & 1))
            continue;
        while (t->bytes == TRANSFER_BYTES && lane + count < LANES && t->mask >> (lane + count) & 1 &&
               addresses[lane + count] == addresses[lane] + count * t->bytes)
            count++;
        write_run(w, addresses[lane], t, lane, count, stamp, readers, ordered);
    }
    if (t->origin)
        w->machine->lds.origin = t->origin;
}

/* The cycles that the lanes of one phase take. Lanes that share a dword are served together. */
static unsigned phase_cycles(const lanes addresses, uint64_t phase, unsigned dwords, unsigned banks) {
    uint64_t used = 0, clashes = 0;
    EACH_LANE_IN(lane, phase) {
        unsigned bank = addresses[lane] / 4 & (banks - 1);
        uint64_t wanted = (uint64_t)low_mask(dwords) << bank;
        clashes |= (used & wanted) | (bank + dwords > banks);
        used |= wanted;
    }
    if (!clashes)
        return 1;
    uint32_t queue[64][32];
    unsigned length[64] = {0}, longest = 1;
    EACH_LANE_IN(lane, phase) {
        for (uint32_t dword = addresses[lane] / 4; dword < addresses[lane] / 4 + dwords; dword++) {
            unsigned bank = dword & (banks - 1), place = 0;
            while (place < length[bank] && queue[bank][place] != dword)
                place++;
            queue[bank][place] = dword;
            length[bank] = max_u32(length[bank], place + 1);
            longest = max_u32(longest, length[bank]);
        }
    }
    return longest;
}

unsigned lds_bank_conflicts(const lanes addresses, const transfer *t, bool writes) {
    static const uint64_t wide_read_phases[] = {0x0FF0F00FULL, 0xF00F0FF0ULL, 0x0FF0F00FULL << 32,
                                                0xF00F0FF0ULL << 32};
    unsigned dwords = (t->bytes + 3) / 4, extra = 0;
    unsigned banks = !writes && dwords % 2 == 0 ? 64 : 32, phase_lanes = banks / (dwords == 3 ? 4 : dwords);
    for (unsigned i = 0; i < LANES / phase_lanes; i++) {
        uint64_t phase =
            !writes && dwords == 4 ? wide_read_phases[i] : (uint64_t)low_mask(phase_lanes) << i * phase_lanes;
        extra += phase_cycles(addresses, phase & t->mask, dwords, banks) - 1;
    }
    return extra;
}
