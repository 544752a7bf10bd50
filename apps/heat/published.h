// TeaLeaf's standard problem, and the results that its two versions publish.
#ifndef HEAT_PUBLISHED_H
#define HEAT_PUBLISHED_H

#include "heat/deck.h"

/// Sets @p deck to the standard problem on a square mesh.
void heat_standard_deck(heat_deck *deck, int64_t side, int64_t steps);

/// The published final temperature of the deck's problem, or 0 if there is none.
double heat_published_temperature(const heat_deck *deck);

#endif
