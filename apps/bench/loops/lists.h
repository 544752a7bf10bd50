// Loops over lists of particles, options and rows. loops.h explains the macros.
#ifndef BENCH_LOOPS_LISTS_H
#define BENCH_LOOPS_LISTS_H

#include <math.h>

#define LIST(X, type, name) X(type, name, POSITIVE, n)

// Lennard-Jones forces from lists of neighbours, with the energy.
enum { NEIGHBOURS = 64 };
// clang-format off
#define pairs_FIELDS(X)                                                            \
    LIST(X, double, fx) LIST(X, double, fy) LIST(X, double, fz) LIST(X, double, x) \
    LIST(X, double, y) LIST(X, double, z) X(int32_t, neighbour, NEAR_INDEX, NEIGHBOURS, n)
// clang-format on
FIELDS(pairs)

BODY double pairs_force(pairs_fields f, loop_index i) {
    const double x = READ(AT1(f, x, i)), y = READ(AT1(f, y, i)), z = READ(AT1(f, z, i));
    double fx = 0, fy = 0, fz = 0, energy = 0;
    for (int k = 0; k < NEIGHBOURS; k++) {
        const int32_t j = READ(AT2(f, neighbour, k, i));
        const double dx = x - READ(AT1(f, x, j)), dy = y - READ(AT1(f, y, j)),
                     dz = z - READ(AT1(f, z, j));
        const double square = dx * dx + dy * dy + dz * dz + 0.8;
        if (square > 1.8) continue;
        const double inverse = 1 / square, sixth = inverse * inverse * inverse;
        const double force = 48 * sixth * (sixth - 0.5) * inverse;
        fx += force * dx, fy += force * dy, fz += force * dz;
        energy += 2 * sixth * (sixth - 1);
    }
    AT1(f, fx, i) = fx, AT1(f, fy, i) = fy, AT1(f, fz, i) = fz;
    return energy;
}

SUM_1D(pairs, pairs_force)
CASE(pairs, each_pairs_force(f))

// Monte Carlo transport: a search for a random energy, and an interpolation in the table of each
// nuclide of a random material.
enum { ENERGIES = 11000, NUCLIDES = 32, REACTIONS = 5 };
// clang-format off
#define lookup_FIELDS(X)                                                         \
    X(double, energy, RISING, ENERGIES) X(double, abundance, POSITIVE, NUCLIDES) \
    X(double, section, POSITIVE, NUCLIDES *ENERGIES, REACTIONS)
// clang-format on
FIELDS(lookup)

BODY double lookup_one(lookup_fields f, loop_index i) {
    uint64_t bits = ((uint64_t)i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    const double energy = 1 + (double)(bits >> 11) * 0x1p-53;
    int low = 0, high = ENERGIES - 1;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (READ(AT1(f, energy, middle)) > energy)
            high = middle;
        else
            low = middle;
    }
    const double below = READ(AT1(f, energy, low));
    const double share = (energy - below) / (READ(AT1(f, energy, high)) - below);
    const int nuclides = (bits >> 20) % 8 == 0 ? NUCLIDES : 4;
    double total[REACTIONS] = {0}, greatest = 0;
    for (int nuclide = 0; nuclide < nuclides; nuclide++) {
        const int row = nuclide * ENERGIES + low;
        for (int k = 0; k < REACTIONS; k++)
            total[k] += READ(AT1(f, abundance, nuclide)) *
                        ((1 - share) * READ(ROW(f, section, row, k, REACTIONS)) +
                         share * READ(ROW(f, section, row + 1, k, REACTIONS)));
    }
    for (int k = 0; k < REACTIONS; k++) greatest = total[k] > greatest ? total[k] : greatest;
    return greatest;
}

SUM_1D(lookup, lookup_one)
CASE(lookup, each_lookup_one(f))

// The prices of European options, in floats.
// clang-format off
#define options_FIELDS(X)                                                                 \
    LIST(X, float, call) LIST(X, float, put) LIST(X, float, price) LIST(X, float, strike) \
    LIST(X, float, years)
// clang-format on
FIELDS(options)

BODY void options_price(options_fields f, loop_index i) {
    const float rate = 0.02F, volatility = 0.3F, years = READ(AT1(f, years, i));
    const float price = READ(AT1(f, price, i)), strike = READ(AT1(f, strike, i));
    const float spread = volatility * sqrtf(years), discounted = strike * expf(-rate * years);
    const float upper = (logf(price / strike) + rate * years) / spread + spread / 2;
    const float call = price * (1 + erff(0.70710678F * upper)) / 2 -
                       discounted * (1 + erff(0.70710678F * (upper - spread))) / 2;
    AT1(f, call, i) = call;
    AT1(f, put, i) = call - price + discounted;
}

EACH_1D(options, options_price)
CASE(options, (each_options_price(f), 0))

// An implicit step in each column of an atmosphere, by Thomas's algorithm.
enum { LEVELS = 64 };
#define COLUMNS(X, name) X(double, name, POSITIVE, LEVELS, n)
#define thomas_FIELDS(X) COLUMNS(X, x) COLUMNS(X, ratio) COLUMNS(X, mixing) COLUMNS(X, given)
FIELDS(thomas)

BODY void thomas_solve(thomas_fields f, loop_index i) {
    double ratio = 0, x = 0;
    for (int k = 0; k < LEVELS; k++) {
        const double mixing = READ(AT2(f, mixing, k, i)), pivot = 1 + mixing * (2 - ratio);
        AT2(f, x, k, i) = x = (READ(AT2(f, given, k, i)) + mixing * x) / pivot;
        AT2(f, ratio, k, i) = ratio = mixing / pivot;
    }
    for (int k = LEVELS - 2; k >= 0; k--)
        AT2(f, x, k, i) = x = AT2(f, x, k, i) + AT2(f, ratio, k, i) * x;
}

EACH_1D(thomas, thomas_solve)
CASE(thomas, (each_thomas_solve(f), 0))

// Particles, roughly sorted, share their charge between two nodes of a mesh.
enum { PARTICLES_PER_CELL = 4 };
// clang-format off
#define deposit_FIELDS(X)                                                            \
    X(double, density, POSITIVE, n / PARTICLES_PER_CELL + 2) LIST(X, double, charge) \
    LIST(X, double, offset) X(int32_t, place, NEAR_INDEX, n)
// clang-format on
FIELDS(deposit)

BODY void deposit_charge(deposit_fields f, loop_index i) {
    const int32_t cell = READ(AT1(f, place, i)) / PARTICLES_PER_CELL;
    const double charge = READ(AT1(f, charge, i)), share = READ(AT1(f, offset, i)) - 1;
    ADD_ATOMICALLY(AT1(f, density, cell), charge * (1 - share));
    ADD_ATOMICALLY(AT1(f, density, cell + 1), charge * share);
}

EACH_1D(deposit, deposit_charge)
CASE(deposit, (each_deposit_charge(f), 0))

// The assignment step of k-means, in floats.
enum { FEATURES = 8, CENTROIDS = 32 };
// clang-format off
#define centroid_FIELDS(X)                                                 \
    X(float, distance, POSITIVE, n) X(float, point, POSITIVE, FEATURES, n) \
    X(float, centre, POSITIVE, CENTROIDS, FEATURES)
// clang-format on
FIELDS(centroid)

BODY void centroid_assign(centroid_fields f, loop_index i) {
    float least = 1e30F;
    for (int c = 0; c < CENTROIDS; c++) {
        float square = 0;
        for (int k = 0; k < FEATURES; k++) {
            const float gap = READ(AT2(f, point, k, i)) - READ(ROW(f, centre, c, k, FEATURES));
            square += gap * gap;
        }
        if (square < least) least = square;
    }
    AT1(f, distance, i) = least;
}

EACH_1D(centroid, centroid_assign)
CASE(centroid, (each_centroid_assign(f), 0))

// A sparse product with the same number of entries in each row.
enum { ROW_ENTRIES = 15 };
// clang-format off
#define ellpack_FIELDS(X)                                                            \
    LIST(X, double, y) LIST(X, double, x) X(double, value, POSITIVE, ROW_ENTRIES, n) \
    X(int32_t, column, NEAR_INDEX, ROW_ENTRIES, n)
// clang-format on
FIELDS(ellpack)

BODY void ellpack_row(ellpack_fields f, loop_index i) {
    double sum = 0;
    for (int k = 0; k < ROW_ENTRIES; k++)
        sum += READ(AT2(f, value, k, i)) * READ(AT1(f, x, READ(AT2(f, column, k, i))));
    AT1(f, y, i) = sum;
}

EACH_1D(ellpack, ellpack_row)
CASE(ellpack, (each_ellpack_row(f), 0))

// A store under a condition, in floats.
#define clip_FIELDS(X) LIST(X, float, y) X(float, x, CENTRED, n)
FIELDS(clip)

BODY void clip_one(clip_fields f, loop_index i) {
    const float x = READ(AT1(f, x, i));
    if (x > -0.9F) AT1(f, y, i) = 3 * x;
}

EACH_1D(clip, clip_one)
CASE(clip, (each_clip_one(f), 0))

// Each side has its own code for these.

// The mass matrix of hexahedra, applied one direction at a time.
enum { NODES = 4, POINTS = 5 };
// clang-format off
#define mass_FIELDS(X)                                     \
    X(double, y, POSITIVE, n, NODES, NODES, NODES)         \
    X(double, x, POSITIVE, n, NODES, NODES, NODES)         \
    X(double, weight, POSITIVE, n, POINTS, POINTS, POINTS) \
    X(double, basis, POSITIVE, POINTS, NODES)
// clang-format on
FIELDS(mass)

// The indices of the negative elements.
#define compact_FIELDS(X) X(int32_t, list, NEAR_INDEX, n) X(double, x, CENTRED, n)
FIELDS(compact)

// The centre and the bounds of points in a plane.
#define six_FIELDS(X) LIST(X, double, x) LIST(X, double, y)
FIELDS(six)

#define bytes_FIELDS(X) X(uint8_t, x, ANY_BYTE, n)
FIELDS(bytes)

// The least and the greatest element, as one struct.
#define interval_FIELDS(X) LIST(X, double, x)
FIELDS(interval)

// The last element above a threshold. Its join does not commute.
#define LAST_MATCH_THRESHOLD 1.999F
#define last_match_FIELDS(X) LIST(X, float, x)
FIELDS(last_match)

#endif
