// Loops over structured grids. loops.h explains the macros.
#ifndef BENCH_LOOPS_GRIDS_H
#define BENCH_LOOPS_GRIDS_H

#include <math.h>

#define SQUARE(X, type, name) X(type, name, POSITIVE, n, n)

// A step of Lagrangian hydrodynamics: the forces on the edges of each cell, then the velocities,
// then the positions.
// clang-format off
#define hydro_FIELDS(X)                                                                      \
    SQUARE(X, double, pressure) SQUARE(X, double, viscosity) SQUARE(X, double, mass)         \
    SQUARE(X, double, r) SQUARE(X, double, z) SQUARE(X, double, side) SQUARE(X, double, top) \
    SQUARE(X, double, u) SQUARE(X, double, v) SQUARE(X, double, new_r) SQUARE(X, double, new_z)
// clang-format on
FIELDS(hydro)

BODY double hydro_stress(hydro_fields f, loop_index i, loop_index j) {
    return READ(AT2(f, pressure, i, j)) + READ(AT2(f, viscosity, i, j));
}

BODY void hydro_edges(hydro_fields f, loop_index i, loop_index j) {
    const double r = READ(AT2(f, r, i, j)), west = hydro_stress(f, i, j - 1),
                 west_mass = READ(AT2(f, mass, i, j - 1));
    AT2(f, side, i, j) = (hydro_stress(f, i + 1, j - 1) - west) * (r + READ(AT2(f, r, i, j - 1))) /
                         (west_mass + READ(AT2(f, mass, i + 1, j - 1)));
    AT2(f, top, i, j) = (west - hydro_stress(f, i, j)) * (r + READ(AT2(f, r, i - 1, j))) /
                        (READ(AT2(f, mass, i, j)) + west_mass);
}

#define HYDRO_PUSH(x)                                                                     \
    (READ(AT2(f, side, i, j)) * (READ(AT2(f, x, i, j)) - READ(AT2(f, x, i, j + 1))) -     \
     READ(AT2(f, side, i, j - 1)) * (READ(AT2(f, x, i, j)) - READ(AT2(f, x, i, j - 1))) - \
     READ(AT2(f, top, i, j)) * (READ(AT2(f, x, i, j)) - READ(AT2(f, x, i - 1, j))) +      \
     READ(AT2(f, top, i + 1, j)) * (READ(AT2(f, x, i, j)) - READ(AT2(f, x, i + 1, j))))

BODY void hydro_accelerate(hydro_fields f, loop_index i, loop_index j) {
    AT2(f, u, i, j) += 0.004 * HYDRO_PUSH(z);
    AT2(f, v, i, j) += 0.004 * HYDRO_PUSH(r);
}

BODY void hydro_move(hydro_fields f, loop_index i, loop_index j) {
    AT2(f, new_r, i, j) = READ(AT2(f, r, i, j)) + 0.003 * READ(AT2(f, u, i, j));
    AT2(f, new_z, i, j) = READ(AT2(f, z, i, j)) + 0.003 * READ(AT2(f, v, i, j));
}

EACH_2D(hydro, hydro_edges, 1, f.n - 1)
EACH_2D(hydro, hydro_accelerate, 1, f.n - 1)
EACH_2D(hydro, hydro_move, 1, f.n - 1)
CASE(hydro, (each_hydro_edges(f), each_hydro_accelerate(f), each_hydro_move(f), 0))

// A step of Maxwell's equations on a Yee grid.
#define fdtd_FIELDS(X) SQUARE(X, double, ex) SQUARE(X, double, ey) SQUARE(X, double, hz)
FIELDS(fdtd)

BODY void fdtd_ey(fdtd_fields f, loop_index i, loop_index j) {
    AT2(f, ey, i, j) -= 0.5 * (READ(AT2(f, hz, i, j)) - READ(AT2(f, hz, i - 1, j)));
}

BODY void fdtd_ex(fdtd_fields f, loop_index i, loop_index j) {
    AT2(f, ex, i, j) -= 0.5 * (READ(AT2(f, hz, i, j)) - READ(AT2(f, hz, i, j - 1)));
}

BODY void fdtd_hz(fdtd_fields f, loop_index i, loop_index j) {
    AT2(f, hz, i, j) -= 0.7 * (READ(AT2(f, ex, i, j + 1)) - READ(AT2(f, ex, i, j)) +
                               READ(AT2(f, ey, i + 1, j)) - READ(AT2(f, ey, i, j)));
}

EACH_2D(fdtd, fdtd_ey, 1, f.n)
EACH_2D(fdtd, fdtd_ex, 1, f.n)
EACH_2D(fdtd, fdtd_hz, 0, f.n - 1)
CASE(fdtd, (each_fdtd_ey(f), each_fdtd_ex(f), each_fdtd_hz(f), 0))

// Diffusion in floats, with a source and a conductivity for each direction.
// clang-format off
#define hotspot_FIELDS(X)                                                 \
    SQUARE(X, float, next) SQUARE(X, float, now) SQUARE(X, float, source) \
    SQUARE(X, float, across) SQUARE(X, float, along)
// clang-format on
FIELDS(hotspot)

BODY void hotspot_step(hotspot_fields f, loop_index i, loop_index j) {
    const float here = READ(AT2(f, now, i, j));
    AT2(f, next, i, j) =
        here + 0.1F * (READ(AT2(f, source, i, j)) +
                       READ(AT2(f, across, i, j)) *
                           (READ(AT2(f, now, i - 1, j)) + READ(AT2(f, now, i + 1, j)) - 2 * here) +
                       READ(AT2(f, along, i, j)) *
                           (READ(AT2(f, now, i, j - 1)) + READ(AT2(f, now, i, j + 1)) - 2 * here));
}

EACH_2D(hotspot, hotspot_step, 1, f.n - 1)
CASE(hotspot, (each_hotspot_step(f), 0))

// Streaming and collision of nine populations.
#define boltzmann_FIELDS(X) X(double, to, POSITIVE, 9, n, n) X(double, from, POSITIVE, 9, n, n)
FIELDS(boltzmann)

BODY void boltzmann_step(boltzmann_fields f, loop_index i, loop_index j) {
    double arrived[9], density = 0, u = 0, v = 0;
    for (int q = 0; q < 9; q++) {
        const int down = q / 3 - 1, right = q % 3 - 1;
        arrived[q] = READ(PLANE(f, from, q, i - down, j - right));
        density += arrived[q], u += right * arrived[q], v += down * arrived[q];
    }
    u /= density, v /= density;
    for (int q = 0; q < 9; q++) {
        const int down = q / 3 - 1, right = q % 3 - 1;
        const double weight = (down ? 1.0 / 6 : 2.0 / 3) * (right ? 1.0 / 6 : 2.0 / 3);
        const double speed = right * u + down * v;
        const double settled =
            weight * density * (1 + 3 * speed + 4.5 * speed * speed - 1.5 * (u * u + v * v));
        PLANE(f, to, q, i, j) = arrived[q] + 1.7 * (settled - arrived[q]);
    }
}

EACH_2D(boltzmann, boltzmann_step, 1, f.n - 1)
CASE(boltzmann, (each_boltzmann_step(f), 0))

// The pressure and the speed of sound of an ideal gas.
// clang-format off
#define gas_FIELDS(X)                                                               \
    SQUARE(X, double, pressure) SQUARE(X, double, sound) SQUARE(X, double, density) \
    SQUARE(X, double, energy)
// clang-format on
FIELDS(gas)

BODY void gas_state(gas_fields f, loop_index i, loop_index j) {
    const double density = READ(AT2(f, density, i, j)), volume = 1 / density;
    const double pressure = 0.4 * density * READ(AT2(f, energy, i, j));
    AT2(f, pressure, i, j) = pressure;
    AT2(f, sound, i, j) = sqrt(volume * volume * (pressure * 0.4 * density + density * pressure));
}

EACH_2D(gas, gas_state, 2, f.n - 2)
CASE(gas, (each_gas_state(f), 0))

// The longest stable time step on a staggered grid.
// clang-format off
#define time_step_FIELDS(X)                                                          \
    SQUARE(X, double, sound) SQUARE(X, double, viscosity) SQUARE(X, double, density) \
    SQUARE(X, double, u) SQUARE(X, double, v) X(double, width, POSITIVE, n)
// clang-format on
FIELDS(time_step)

BODY double time_step_limit(time_step_fields f, loop_index i, loop_index j) {
    const double dx = READ(AT1(f, width, j)), dy = READ(AT1(f, width, i));
    const double sound = READ(AT2(f, sound, i, j));
    const double signal =
        sqrt(sound * sound + 2 * READ(AT2(f, viscosity, i, j)) / READ(AT2(f, density, i, j)));
    const double west = READ(AT2(f, u, i, j)) + READ(AT2(f, u, i + 1, j));
    const double east = READ(AT2(f, u, i, j + 1)) + READ(AT2(f, u, i + 1, j + 1));
    const double south = READ(AT2(f, v, i, j)) + READ(AT2(f, v, i, j + 1));
    const double north = READ(AT2(f, v, i + 1, j)) + READ(AT2(f, v, i + 1, j + 1));
    const double spread = (east - west) * dy + (north - south) * dx;
    const double step =
        fmin(0.7 * fmin(dx, dy) / signal,
             fmin(dx / fmax(fabs(west), fabs(east)), dy / fmax(fabs(south), fabs(north))));
    return spread < -1e-16 ? fmin(step, -1.4 * dx * dy / spread) : step;
}

MIN_2D(time_step, time_step_limit, 0, f.n - 1)
CASE(time_step, each_time_step_limit(f))

// The flux through each face, from upwind, with a limited slope.
// clang-format off
#define advection_FIELDS(X) \
    SQUARE(X, double, flux) X(double, flow, CENTRED, n, n) SQUARE(X, double, density)
// clang-format on
FIELDS(advection)

BODY void advection_flux(advection_fields f, loop_index i, loop_index j) {
    const double flow = READ(AT2(f, flow, i, j));
    const loop_index donor = flow > 0 ? j - 1 : j, toward = flow > 0 ? 1 : -1;
    const double given = READ(AT2(f, density, i, donor));
    const double behind = given - READ(AT2(f, density, i, donor - toward));
    const double ahead = READ(AT2(f, density, i, donor + toward)) - given;
    double slope = 0;
    if (behind * ahead > 0)
        slope =
            copysign(fmin(fmin(fabs(behind), fabs(ahead)), fabs(behind + 2 * ahead) / 6), ahead);
    AT2(f, flux, i, j) = flow * (given + (1 - fabs(flow)) * slope);
}

EACH_2D(advection, advection_flux, 2, f.n - 2)
CASE(advection, (each_advection_flux(f), 0))

// A step of the wave equation in floats, of eighth order in space.
#define CUBE(X, name) X(float, name, POSITIVE, n, n, n)
#define wave_FIELDS(X) CUBE(X, next) CUBE(X, now) CUBE(X, before) CUBE(X, speed)
FIELDS(wave)

BODY float wave_ring(wave_fields f, loop_index i, loop_index j, loop_index k, int r) {
    return READ(AT3(f, now, i - r, j, k)) + READ(AT3(f, now, i + r, j, k)) +
           READ(AT3(f, now, i, j - r, k)) + READ(AT3(f, now, i, j + r, k)) +
           READ(AT3(f, now, i, j, k - r)) + READ(AT3(f, now, i, j, k + r));
}

BODY void wave_step(wave_fields f, loop_index i, loop_index j, loop_index k) {
    const float here = READ(AT3(f, now, i, j, k));
    const float curvature = -8.5417F * here + 1.6F * wave_ring(f, i, j, k, 1) -
                            0.2F * wave_ring(f, i, j, k, 2) + 0.0254F * wave_ring(f, i, j, k, 3) -
                            0.0018F * wave_ring(f, i, j, k, 4);
    AT3(f, next, i, j, k) =
        2 * here - READ(AT3(f, before, i, j, k)) + READ(AT3(f, speed, i, j, k)) * curvature;
}

EACH_3D(wave, wave_step, 4, f.n - 4)
CASE(wave, (each_wave_step(f), 0))

// The plain triple loop.
#define product_FIELDS(X) SQUARE(X, double, c) SQUARE(X, double, a) SQUARE(X, double, b)
FIELDS(product)

BODY void product_entry(product_fields f, loop_index i, loop_index j) {
    double sum = 0;
    for (loop_index k = 0; k < f.n; k++) sum += READ(AT2(f, a, i, k)) * READ(AT2(f, b, k, j));
    AT2(f, c, i, j) = sum;
}

EACH_2D(product, product_entry, 0, f.n)
CASE(product, (each_product_entry(f), 0))

#endif
