// TeaLeaf's input decks, in the Fortran and the C++ dialect.
#ifndef HEAT_DECK_H
#define HEAT_DECK_H

#include "common/lines.h"

enum { HEAT_MOST_STATES = 1000 };

typedef enum { HEAT_EVERYWHERE, HEAT_RECTANGLE, HEAT_CIRCLE, HEAT_POINT } heat_geometry;

/// A material and where it lies. A circle's centre, and a point, are at (xmin, ymin).
typedef struct {
    int64_t number;
    heat_geometry geometry;
    double density, energy;
    double xmin, xmax, ymin, ymax, radius;
} heat_state;

/// Holds no pointer, so it can be sent as bytes.
typedef struct {
    int64_t nx, ny;
    double xmin, xmax, ymin, ymax;
    double dt, eps;
    int64_t steps, max_iters, summary_frequency;
    bool inverse_density;
    int state_count;
    heat_state states[HEAT_MOST_STATES]; ///< By number, from the background up.
} heat_deck;

/// Returns false with the reason in app_lines_error(). Warnings name the file as @p name.
bool heat_deck_read(app_lines *lines, const char *name, heat_deck *deck);

static inline double heat_dx(const heat_deck *deck) {
    return (deck->xmax - deck->xmin) / (double)deck->nx;
}

static inline double heat_dy(const heat_deck *deck) {
    return (deck->ymax - deck->ymin) / (double)deck->ny;
}

#endif
