/* Where the instructions of one of pipeline.h's stages go. Only two of them hide behind an FP4 MFMA, so each
 * kind has its own places. In every group of MFMAs, reads of LDS follow the first few and a wait follows one
 * near the end. Requests follow the quiet ones in between, and a backlog's steps (lines.h) the last two. */
#ifndef GFX950_SCHEDULE_H
#define GFX950_SCHEDULE_H

#include "instructions.h"

/* The wait for a group comes `lead` MFMAs ahead of it. */
struct Schedule {
    int groups, group_mfmas, group_reads, lead;

    /* How much of `total` is due before an MFMA, if it is spread evenly over the first `span` groups. Where
     * they have fewer than `count` quiet MFMAs, it takes all of theirs. */
    constexpr int due_before(int mfma, int total, int count, int span) const {
        int quiet = group_mfmas - lead - 1 - group_reads;
        if (span * quiet < count)
            return share(total, mfma, span * group_mfmas - lead);
        int in_group = min(max(mfma % group_mfmas, group_reads) - group_reads, quiet);
        return share(total, mfma / group_mfmas * quiet + in_group, span * quiet);
    }

    /* The last group has none of the steps, since the loop's own instructions end it. */
    constexpr int steps_before(int mfma, int steps) const {
        return share(steps, mfma / group_mfmas * 2 + (mfma % group_mfmas == group_mfmas - 1),
                     2 * (groups - 1));
    }

  private:
    static constexpr int share(int total, int part, int whole) {
        return min(ceil_div(part * total, whole), total);
    }
};

#endif
