// The Lennard-Jones forces from full neighbour lists, one thread for each atom, and whole steps.
#include <utility>

#include <cub/device/device_scan.cuh>

#include "bench/app_baselines.h"
#include "bench/cuda/common.cuh"

namespace {
// The fastest of the shapes tried on an H200.
constexpr int block = 256, group = 4;

struct alignas(16) atom {
    double x, y, z, unused;
};

__device__ double nearest(double difference, double box) {
    return difference - box * ((difference * (1 / box) + 0x1.8p52) - 0x1.8p52);
}

__global__ void lennard_jones(double3 *__restrict__ forces, const atom *__restrict__ atoms,
                              const int32_t *__restrict__ neighbour_count,
                              const int32_t *__restrict__ neighbours, int64_t count, int64_t stride,
                              double box) {
    const int64_t i = global_index();
    if (i >= count) return;
    const atom here = atoms[i];
    const int length = neighbour_count[i];
    double3 force = {};
    for (int slot = 0; slot < length; slot += group) {
        double3 d[group];
        for (int k = 0; k < group; k++) {
            const atom other =
                atoms[neighbours[i + (slot + k < length ? slot + k : slot) * stride]];
            d[k] = {nearest(here.x - other.x, box), nearest(here.y - other.y, box),
                    nearest(here.z - other.z, box)};
        }
        for (int k = 0; k < group; k++) {
            const double r2 = d[k].x * d[k].x + d[k].y * d[k].y + d[k].z * d[k].z, inverse = 1 / r2;
            const double s2 = slot + k < length && r2 < 2.5 * 2.5 ? inverse : 0;
            const double s6 = s2 * s2 * s2, phi = 48 * s6 * (s6 - 0.5) * s2;
            force.x += phi * d[k].x, force.y += phi * d[k].y, force.z += phi * d[k].z;
        }
    }
    forces[i] = force;
}

__global__ void kick_and_drift(atom *__restrict__ atoms, double3 *__restrict__ velocities,
                               const double3 *__restrict__ forces, int64_t count, double kick,
                               double drift) {
    const int64_t i = global_index();
    if (i >= count) return;
    const double3 f = forces[i], old = velocities[i];
    const double3 v = {old.x + kick * f.x, old.y + kick * f.y, old.z + kick * f.z};
    atom here = atoms[i];
    here.x += drift * v.x, here.y += drift * v.y, here.z += drift * v.z;
    velocities[i] = v;
    atoms[i] = here;
}

struct bins {
    double box;
    int side;
    int32_t *start, *filled, *members;

    __device__ int along(double coordinate) const {
        const double bin = coordinate * (side / box);
        return bin >= 0 && bin < side ? static_cast<int>(bin) : side - 1;
    }
    __device__ int of(const atom &p) const {
        return (along(p.z) * side + along(p.y)) * side + along(p.x);
    }
    __device__ int nearby(double coordinate, int which) const {
        const int bin = along(coordinate) + which - 1;
        return bin < 0 ? side - 1 : bin == side ? 0 : bin;
    }
    __device__ double wrap(double x) const { return x + (x < 0 ? box : 0) - (x >= box ? box : 0); }
    __device__ bool holds(double x) const { return x >= 0 && x <= box; }
};

// What the host checks once for each rebuild, in pinned memory.
struct findings {
    int has_lost_atoms, has_long_lists;
};

__global__ void count_bins(atom *atoms, int64_t count, bins grid, findings *found) {
    const int64_t i = global_index();
    if (i >= count) return;
    atom p = atoms[i];
    p.x = grid.wrap(p.x), p.y = grid.wrap(p.y), p.z = grid.wrap(p.z);
    atoms[i] = p;
    if (!grid.holds(p.x) || !grid.holds(p.y) || !grid.holds(p.z)) found->has_lost_atoms = 1;
    atomicAdd(&grid.filled[grid.of(p)], 1);
}

__global__ void fill_bins(const atom *atoms, int64_t count, bins grid) {
    const int64_t i = global_index();
    if (i >= count) return;
    const int bin = grid.of(atoms[i]);
    grid.members[grid.start[bin] + atomicAdd(&grid.filled[bin], -1) - 1] = static_cast<int32_t>(i);
}

__global__ void sort_atoms(atom *__restrict__ sorted, double3 *__restrict__ sorted_velocities,
                           const atom *__restrict__ atoms, const double3 *__restrict__ velocities,
                           int64_t count, bins grid) {
    const int64_t i = global_index();
    if (i >= count) return;
    const int bin = grid.of(atoms[i]);
    int place = grid.start[bin];
    for (int k = place, end = grid.start[bin + 1]; k < end; k++) place += grid.members[k] < i;
    sorted[place] = atoms[i];
    sorted_velocities[place] = velocities[i];
}

__global__ void list_neighbours(int32_t *__restrict__ neighbours, int32_t *__restrict__ lengths,
                                const atom *__restrict__ atoms, int64_t count, int64_t stride,
                                int slots, bins grid, findings *found) {
    const int64_t i = global_index();
    if (i >= count) return;
    const atom p = atoms[i];
    const int span = min(grid.side, 3);
    int length = 0;
    for (int z = 0; z < span; z++)
        for (int y = 0; y < span; y++)
            for (int x = 0; x < span; x++) {
                const int bin =
                    (grid.nearby(p.z, z) * grid.side + grid.nearby(p.y, y)) * grid.side +
                    grid.nearby(p.x, x);
                for (int j = grid.start[bin], end = grid.start[bin + 1]; j < end; j++) {
                    const atom q = atoms[j];
                    const double3 d = {nearest(p.x - q.x, grid.box), nearest(p.y - q.y, grid.box),
                                       nearest(p.z - q.z, grid.box)};
                    if (d.x * d.x + d.y * d.y + d.z * d.z > 2.8 * 2.8 || j == i) continue;
                    if (length < slots) neighbours[i + length * stride] = j;
                    length++;
                }
            }
    lengths[i] = length;
    if (length > slots) found->has_long_lists = 1;
}

template <typename T> T *as(double *values) { return reinterpret_cast<T *>(values); }

void queue_forces(const force_arrays &s, int threads) {
    lennard_jones<<<blocks_for(s.count, threads), threads>>>(
        as<double3>(s.forces), as<atom>(s.atoms), s.neighbour_count, s.neighbours, s.count,
        s.slot_stride, s.box);
}

void queue_kick(const melt_arrays &m, int threads, double kick, double drift) {
    kick_and_drift<<<blocks_for(m.state.count, threads), threads>>>(
        as<atom>(m.state.atoms), as<double3>(m.velocities), as<double3>(m.state.forces),
        m.state.count, kick, drift);
}

void rebuild(binned_arrays &b, int threads) {
    force_arrays &s = b.melt.state;
    const bins grid = {s.box, b.bins_per_side, b.start, b.filled, b.members};
    const unsigned blocks = blocks_for(s.count, threads);
    findings *found = pinned_result<findings>();
    *found = {};
    count_bins<<<blocks, threads>>>(as<atom>(s.atoms), s.count, grid, found);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, b.filled, b.start,
                                             grid.side * grid.side * grid.side + 1);
    });
    fill_bins<<<blocks, threads>>>(as<atom>(s.atoms), s.count, grid);
    sort_atoms<<<blocks, threads>>>(as<atom>(b.sorted_atoms), as<double3>(b.sorted_velocities),
                                    as<atom>(s.atoms), as<double3>(b.melt.velocities), s.count,
                                    grid);
    std::swap(s.atoms, b.sorted_atoms);
    std::swap(b.melt.velocities, b.sorted_velocities);
    list_neighbours<<<blocks, threads>>>(s.neighbours, s.neighbour_count, as<atom>(s.atoms),
                                         s.count, s.slot_stride, b.slots, grid, found);
    finish();
    if (found->has_lost_atoms || found->has_long_lists) check(cudaErrorInvalidValue);
}
} // namespace

void cuda_forces(void *arrays) {
    queue_forces(*static_cast<force_arrays *>(arrays), block);
    finish();
}

void cuda_melt(void *arrays) {
    auto &b = *static_cast<binned_arrays *>(arrays);
    launch_fastest(3, [&](int shape) {
        constexpr double time_step = 0.005;
        const int threads = 64 << shape;
        for (int step = 1; step <= b.melt.steps; step++) {
            queue_kick(b.melt, threads, step == 1 ? time_step / 2 : time_step, time_step);
            if (step % 20 == 0) rebuild(b, threads);
            queue_forces(b.melt.state, threads);
        }
        queue_kick(b.melt, threads, time_step / 2, 0);
    });
    finish();
}
