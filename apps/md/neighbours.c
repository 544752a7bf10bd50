// Bins and neighbour lists, built where the atoms are.
#include "md/md.h"

#include "common/app.h"

// Rounding can put an atom on the far wall, and a lost one may be anywhere or nowhere.
static inline int bin_along(double coordinate, double box, int per_side) {
    double bin = coordinate * (per_side / box);
    return bin >= 0 && bin < per_side ? (int)bin : per_side - 1;
}

static inline int64_t bin_of(md_vector p, double box, int per_side) {
    int64_t row = bin_along(p.z, box, per_side) * per_side + bin_along(p.y, box, per_side);
    return row * per_side + bin_along(p.x, box, per_side);
}

static inline bool inside(double coordinate, double box) {
    return coordinate >= 0 && coordinate <= box;
}

// Wraps the atoms, and finds where each bin will start.
static void count_bins(const md_system *md) {
    md_atoms atoms = md->atoms;
    md_bins bins = md->bins;
    double box = md->box;
    int64_t lost;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_LABEL("count bins"), FERRY_RANGE(i, 0, md->count),
                          FERRY_SUM(lost)) {
        md_vector p = md_wrap(md_position(atoms, i), box);
        FERRY_AT(atoms, i).position = p;
        lost += !inside(p.x, box) || !inside(p.y, box) || !inside(p.z, box);
        FERRY_ATOMIC_ADD(&FERRY_AT(bins.filled, bin_of(p, box, bins.per_side)), 1);
    }
    if (lost > 0)
        app_fail("%lld atoms flew out of the box by step %lld: they move too fast for the time "
                 "step; choose a lower --temperature",
                 (long long)lost, (long long)md->step);
    int32_t total;
    FERRY_PARALLEL_SCAN(md->space, FERRY_RANGE(bin, 0, FERRY_EXTENT(bins.start, 0)),
                        FERRY_SUM(total), FERRY_FINAL(final)) {
        if (final) FERRY_AT(bins.start, bin) = total;
        total += FERRY_AT(bins.filled, bin);
    }
}

// Neighbours in space become neighbours in memory. This leaves `filled` at zero again.
static void sort_by_bin(md_system *md) {
    md_atoms atoms = md->atoms;
    md_vectors velocities = md->velocities;
    md_bins bins = md->bins;
    double box = md->box;
    FERRY_PARALLEL_FOR(md->space, FERRY_LABEL("fill bins"), FERRY_RANGE(i, 0, md->count)) {
        int64_t bin = bin_of(md_position(atoms, i), box, bins.per_side);
        int32_t slot = FERRY_ATOMIC_ADD(&FERRY_AT(bins.filled, bin), -1) - 1;
        FERRY_AT(bins.members, FERRY_AT(bins.start, bin) + slot) = (int32_t)i;
    }
    // The atomics filled each bin in no fixed order. Ranking its members makes runs repeatable.
    FERRY_PARALLEL_FOR(md->space, FERRY_LABEL("sort atoms"), FERRY_RANGE(i, 0, md->count)) {
        int64_t bin = bin_of(md_position(atoms, i), box, bins.per_side);
        int32_t place = FERRY_AT(bins.start, bin);
        for (int32_t k = place; k < FERRY_AT(bins.start, bin + 1); k++)
            place += FERRY_AT(bins.members, k) < i;
        FERRY_AT(bins.sorted_atoms, place) = FERRY_AT(atoms, i);
        FERRY_AT(bins.sorted_velocities, place) = FERRY_AT(velocities, i);
    }
    md->atoms = bins.sorted_atoms;
    md->velocities = bins.sorted_velocities;
    md->bins.sorted_atoms = atoms;
    md->bins.sorted_velocities = velocities;
}

// One of the up to three distinct bins at and beside a coordinate.
static inline int nearby_bin(double coordinate, int which, double box, int per_side) {
    int bin = bin_along(coordinate, box, per_side) + which - 1;
    return bin < 0 ? per_side - 1 : bin == per_side ? 0 : bin;
}

// Returns the length of the longest list, which may exceed the room for it.
static int32_t list_neighbours(const md_system *md) {
    md_atoms atoms = md->atoms;
    FERRY_VIEW(int32_t, 1) start = md->bins.start, neighbour_count = md->neighbour_count;
    FERRY_VIEW(int32_t, 2) neighbours = md->neighbours;
    double box = md->box;
    int side = md->bins.per_side, span = side < 3 ? side : 3;
    int32_t longest;
    FERRY_PARALLEL_REDUCE(md->space, FERRY_LABEL("list neighbours"), FERRY_RANGE(i, 0, md->count),
                          FERRY_MAX(longest)) {
        md_vector p = md_position(atoms, i);
        int32_t found = 0;
        for (int z = 0; z < span; z++)
            for (int y = 0; y < span; y++)
                for (int x = 0; x < span; x++) {
                    int64_t row =
                        nearby_bin(p.z, z, box, side) * side + nearby_bin(p.y, y, box, side);
                    int64_t bin = row * side + nearby_bin(p.x, x, box, side);
                    for (int32_t j = FERRY_AT(start, bin), end = FERRY_AT(start, bin + 1); j < end;
                         j++) {
                        double r2 = md_square(md_separation(p, md_position(atoms, j), box));
                        if (r2 > MD_LIST_RADIUS * MD_LIST_RADIUS || j == i) continue;
                        if (found < FERRY_EXTENT(neighbours, 1)) FERRY_AT(neighbours, i, found) = j;
                        found++;
                    }
                }
        FERRY_AT(neighbour_count, i) = found;
        if (found > longest) longest = found;
    }
    return longest;
}

// With the preferred layout, a GPU's threads read their lists side by side, and a core reads one
// list from end to end.
void md_reserve_neighbours(md_system *md, int64_t slots) {
    app_check(FERRY_VIEW_DESTROY(&md->neighbours));
    app_check(FERRY_VIEW_CREATE(&md->neighbours, md->space, "neighbours", md->count, slots,
                                FERRY_PREFERRED_LAYOUT, FERRY_UNINITIALIZED));
}

void md_rebuild(md_system *md) {
    count_bins(md);
    sort_by_bin(md);
    int32_t longest = list_neighbours(md);
    if (longest <= FERRY_EXTENT(md->neighbours, 1)) return;
    md_reserve_neighbours(md, longest + longest / 8);
    list_neighbours(md);
}
