// The Lennard-Jones forces from full neighbour lists, one thread for each atom.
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
} // namespace

void cuda_forces(void *arrays) {
    const auto &s = *static_cast<force_arrays *>(arrays);
    lennard_jones<<<blocks_for(s.count, block), block>>>(
        reinterpret_cast<double3 *>(s.forces), reinterpret_cast<const atom *>(s.atoms),
        s.neighbour_count, s.neighbours, s.count, s.slot_stride, s.box);
    finish();
}
