/* Which candidate to try next: each in turn, as the guide proposes, or as the config's function asks. */
#ifndef TUNER_STRATEGY_H
#define TUNER_STRATEGY_H

#include "candidates.h"

typedef struct search search;

search *search_create(const config *settings, candidate_set *all);
void search_destroy(search *state);

/* Marks it as proposed. NULL where there is none, or none until the proposed ones have been tried. */
candidate *search_propose(search *state);

/* Likewise, for a device that would otherwise wait for a compiler. */
candidate *search_propose_compiled(search *state);

/* Likewise, but the one that is most likely to be fast, rather than the one that would teach most. */
candidate *search_propose_likeliest(search *state);

/* Whether it may still be proposed. */
bool is_open(const candidate *each);

/* Marks the caller's own choice as proposed. */
void search_include(search *state, candidate *chosen);

void search_observe(search *state, const candidate *tried);

#endif
