// Lennard-Jones atoms in a periodic cube, in reduced units.
#ifndef MD_MD_H
#define MD_MD_H

#include <math.h>

#include <ferry.h>

// The published values depend on the list's radius and schedule, so these are no tuning knobs.
#define MD_CUTOFF 2.5
#define MD_LIST_RADIUS 2.8
#define MD_TIME_STEP 0.005
enum { MD_REBUILD_INTERVAL = 20 };

/// Room for this many neighbours is enough for the usual melt. It grows when it is not.
enum { MD_USUAL_NEIGHBOURS = 96 };

typedef struct {
    double x, y, z;
} md_vector;

/// 32 aligned bytes, which a GPU gathers in two loads.
typedef struct {
    _Alignas(16) md_vector position;
    int64_t id;
} md_atom;

FERRY_DEFINE_VIEW(md_vector);
FERRY_DEFINE_VIEW(md_atom);
typedef FERRY_VIEW(md_atom, 1) md_atoms;
typedef FERRY_VIEW(md_vector, 1) md_vectors;

/// Cubes no narrower than the list's radius. Bin b holds the atoms from start[b] to start[b + 1].
typedef struct {
    int per_side;
    FERRY_VIEW(int32_t, 1) start, filled, members;
    md_atoms sorted_atoms;
    md_vectors sorted_velocities;
} md_bins;

typedef struct {
    ferry_space space;
    int64_t count, step;
    double box; ///< The cube's edge.
    md_atoms atoms; ///< In order of bin, which changes at each rebuild.
    md_vectors velocities, forces;
    FERRY_VIEW(int32_t, 1) neighbour_count;
    FERRY_VIEW(int32_t, 2) neighbours; ///< Atom by slot. Each pair appears under both its atoms.
    md_bins bins;
} md_system;

typedef enum { MD_LAMMPS, MD_MINIMD } md_recipe;

typedef struct {
    double temperature, pair_energy, total_energy, pressure; ///< The energies are per atom.
} md_thermo;

/// A face-centred cubic lattice of at least 4 cells a side, at step 0, with its lists and forces.
md_system md_create(ferry_space space, int cells, double temperature, md_recipe recipe);
void md_destroy(md_system *md);

/// Wraps the atoms into the box, sorts them by bin and lists their neighbours.
void md_rebuild(md_system *md);

/// Replaces the neighbour lists by empty ones with @p slots for each atom.
void md_reserve_neighbours(md_system *md, int64_t slots);

void md_compute_forces(const md_system *md);

/// Takes one or more steps of velocity Verlet.
void md_advance(md_system *md, int64_t steps);

md_thermo md_measure(const md_system *md);

/// Clang 19 loads a struct byte by byte on NVIDIA if it goes from memory straight to a function's
/// parameter, so positions and velocities pass through variables.
static inline md_vector md_position(md_atoms atoms, int64_t i) {
    md_atom atom = atoms.data[i];
    return atom.position;
}

/// a + scale b
static inline md_vector md_add_scaled(md_vector a, double scale, md_vector b) {
    return (md_vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline double md_square(md_vector v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

static inline double md_wrap_axis(double coordinate, double box) {
    return coordinate + (coordinate < 0 ? box : 0) - (coordinate >= box ? box : 0);
}

/// Brings back a position that has left the box by less than its edge.
static inline md_vector md_wrap(md_vector p, double box) {
    return (md_vector){md_wrap_axis(p.x, box), md_wrap_axis(p.y, box), md_wrap_axis(p.z, box)};
}

/// Adding and subtracting 1.5 * 2^52 rounds to a whole number, with no branch and no call.
static inline double md_nearest_image(double difference, double box) {
    double boxes = (difference * (1 / box) + 0x1.8p52) - 0x1.8p52;
    return difference - boxes * box;
}

/// From the nearest image of @p b to @p a.
static inline md_vector md_separation(md_vector a, md_vector b, double box) {
    return (md_vector){md_nearest_image(a.x - b.x, box), md_nearest_image(a.y - b.y, box),
                       md_nearest_image(a.z - b.z, box)};
}

#endif
