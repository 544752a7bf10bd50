// One rank's band of the mesh, and the time step on it.
#ifndef HEAT_MESH_H
#define HEAT_MESH_H

#include "heat/deck.h"
#include "heat/job.h"

/// The state of conjugate gradients between two iterations.
typedef struct {
    int64_t iterations;
    double rr; ///< r . r
    double alpha, beta; ///< The step along the last direction, and its share in the next.
} heat_recurrence;

FERRY_DEFINE_VIEW(heat_recurrence);

/// In its second pass, a thread of the fused solver takes a batch of cells that lie HEAT_LANES
/// apart.
enum { HEAT_BATCH = 4, HEAT_LANES = 64 };

/// All the fields have one shape: the band's rows from 0, between two rows of ghosts.
typedef struct {
    ferry_space space;
    heat_band band;
    bool exact; ///< Take exact sums, so that nothing depends on the space or the ranks.
    bool unfused; ///< Launch each pass by itself, as exact sums and several ranks always do.
    heat_field density, u; ///< The temperature u is density times energy.
    heat_field kx, ky; ///< The coefficients of each cell's left and lower faces.
    heat_field r, p[2], q; ///< The residual, the last and next directions by turns, and A p.
    FERRY_VIEW(heat_recurrence, 1) reached; ///< Where a fused launch leaves its result.
} heat_mesh;

typedef struct {
    double mass, energy, temperature;
} heat_summary;

heat_mesh heat_mesh_create(ferry_space space, heat_band band);
void heat_mesh_destroy(heat_mesh *mesh);

/// Sets the fields to the deck's initial state.
void heat_mesh_paint(const heat_mesh *mesh, const heat_deck *deck);

/// @p field without its ghosts.
heat_field heat_cells(const heat_mesh *mesh, heat_field field);

/// Sums over all ranks.
heat_summary heat_summarise(const heat_mesh *mesh, const heat_deck *deck);

/// A time step is heat_begin_step(), any number of heat_iterate(), and heat_end_step().
heat_recurrence heat_begin_step(const heat_mesh *mesh);
heat_recurrence heat_iterate(const heat_mesh *mesh, heat_recurrence now, double goal,
                             int64_t last_iteration);
void heat_end_step(const heat_mesh *mesh, heat_recurrence now);

static inline bool heat_goes_on(heat_recurrence now, double goal, int64_t last_iteration) {
    return now.rr > goal && now.iterations < last_iteration;
}

#endif
