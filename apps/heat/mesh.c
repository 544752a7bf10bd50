#include "heat/mesh.h"

#define FIELDS_OF(mesh)                                                \
    {&(mesh).density, &(mesh).u,    &(mesh).kx, &(mesh).ky, &(mesh).r, \
     &(mesh).p[0],    &(mesh).p[1], &(mesh).q,  NULL}

heat_mesh heat_mesh_create(ferry_space space, heat_band band) {
    heat_mesh mesh = {.space = space, .band = band};
    // The fused solver reaches up to a chunk of cells, and then a row, beyond the last.
    int64_t spare_rows = job_size() == 1 ? 1 + HEAT_BATCH * HEAT_LANES / band.nx : 0;
    heat_field *fields[] = FIELDS_OF(mesh);
    for (int n = 0; fields[n]; n++)
        app_check(FERRY_VIEW_CREATE(fields[n], space, "field",
                                    FERRY_BOUNDS(-1, band.ny + 1 + spare_rows), band.nx));
    app_check(FERRY_VIEW_CREATE(&mesh.reached, space, "recurrence", 1, FERRY_PINNED));
    return mesh;
}

void heat_mesh_destroy(heat_mesh *mesh) {
    heat_field *fields[] = FIELDS_OF(*mesh);
    for (int n = 0; fields[n]; n++) app_check(FERRY_VIEW_DESTROY(fields[n]));
    app_check(FERRY_VIEW_DESTROY(&mesh->reached));
}

heat_field heat_cells(const heat_mesh *mesh, heat_field field) {
    heat_field cells = {0};
    app_check(FERRY_SUBVIEW(&cells, field, FERRY_SLICE(0, mesh->band.ny), FERRY_ALL));
    return cells;
}

// The mesh lines along one axis.
typedef struct {
    double origin, spacing;
    int64_t cells;
} axis;

static inline double line(axis along, int64_t i) {
    return along.origin + (double)i * along.spacing;
}

// TeaLeaf shrinks a rectangle by a hundredth of a cell, and then takes each cell that it touches.
static inline bool overlaps(axis along, int64_t i, double low, double high) {
    return line(along, i + 1) >= low + along.spacing / 100 &&
           line(along, i) < high - along.spacing / 100;
}

// A point on a line belongs to the cell after it, if there is one, however the line was rounded.
static inline bool contains(axis along, int64_t i, double point) {
    double position = (point - along.origin) / along.spacing, rounding = 1e-6;
    double end = i + 1 == along.cells ? (double)(i + 1) + rounding : (double)(i + 1) - rounding;
    return position >= (double)i - rounding && position < end;
}

static inline bool covers(const heat_state *state, axis x, int64_t i, axis y, int64_t j) {
    double across = line(x, i) + x.spacing / 2 - state->xmin,
           up = line(y, j) + y.spacing / 2 - state->ymin;
    switch (state->geometry) {
    case HEAT_RECTANGLE:
        return overlaps(x, i, state->xmin, state->xmax) && overlaps(y, j, state->ymin, state->ymax);
    case HEAT_CIRCLE:
        return across * across + up * up <= state->radius * state->radius;
    case HEAT_POINT:
        return contains(x, i, state->xmin) && contains(y, j, state->ymin);
    default:
        return true;
    }
}

// The mean of 1/w over two cells, where w is the density or its inverse.
static inline double conductivity(double density, double other, bool inverse) {
    return inverse ? (density + other) / 2 : (density + other) / (2 * density * other);
}

void heat_mesh_paint(const heat_mesh *mesh, const heat_deck *deck) {
    const heat_band band = mesh->band;
    const axis x = {deck->xmin, heat_dx(deck), deck->nx}, y = {deck->ymin, heat_dy(deck), deck->ny};
    const heat_field density = mesh->density, u = mesh->u, kx = mesh->kx, ky = mesh->ky;
    for (int n = 0; n < deck->state_count; n++) {
        const heat_state state = deck->states[n];
        FERRY_PARALLEL_FOR(mesh->space, FERRY_LABEL("paint"), FERRY_RANGE(j, -1, band.ny + 1),
                           FERRY_RANGE(i, 0, band.nx)) {
            if (!covers(&state, x, i, y, band.y + j)) continue;
            FERRY_AT(density, j, i) = state.density;
            FERRY_AT(u, j, i) = state.density * state.energy;
        }
    }
    const double rx = deck->dt / (x.spacing * x.spacing), ry = deck->dt / (y.spacing * y.spacing);
    const bool inverse = deck->inverse_density;
    FERRY_PARALLEL_FOR(mesh->space, FERRY_LABEL("faces"), FERRY_RANGE(j, 0, band.ny + 1),
                       FERRY_RANGE(i, 0, band.nx)) {
        // The outer faces keep their 0, so no heat crosses them.
        double own = FERRY_AT(density, j, i);
        if (i > 0)
            FERRY_AT(kx, j, i) = rx * conductivity(own, FERRY_AT(density, j, i - 1), inverse);
        if (band.y + j > 0 && band.y + j < y.cells)
            FERRY_AT(ky, j, i) = ry * conductivity(own, FERRY_AT(density, j - 1, i), inverse);
    }
}

heat_summary heat_summarise(const heat_mesh *mesh, const heat_deck *deck) {
    const heat_field density = mesh->density, u = mesh->u;
    ferry_exact_sum mass, energy, temperature;
    FERRY_PARALLEL_REDUCE(mesh->space, FERRY_LABEL("summary"), FERRY_RANGE(j, 0, mesh->band.ny),
                          FERRY_RANGE(i, 0, mesh->band.nx), FERRY_EXACT_SUM(mass),
                          FERRY_EXACT_SUM(energy), FERRY_EXACT_SUM(temperature)) {
        FERRY_EXACT_ADD(mass, FERRY_AT(density, j, i));
        FERRY_EXACT_ADD(energy, FERRY_AT(u, j, i));
        FERRY_EXACT_ADD(temperature, FERRY_AT(density, j, i) * FERRY_AT(u, j, i));
    }
    double volume = heat_dx(deck) * heat_dy(deck);
    heat_summary summary;
    summary.mass = volume * job_exact_sum(mass);
    summary.energy = volume * job_exact_sum(energy);
    summary.temperature = volume * job_exact_sum(temperature);
    return summary;
}
