// The Lennard-Jones forces from full neighbour lists, one thread for each atom.
#include "bench/app_baselines.h"
#include "bench/cuda/common.cuh"

namespace {
constexpr int block = 128;

struct alignas(16) atom {
    double x, y, z, unused;
};

__device__ double nearest(double difference, double box) {
    return difference - box * ((difference * (1 / box) + 0x1.8p52) - 0x1.8p52);
}

__global__ void __launch_bounds__(block)
    lennard_jones(double3 *__restrict__ forces, const atom *__restrict__ atoms,
                  const int32_t *__restrict__ neighbour_count,
                  const int32_t *__restrict__ neighbours, int64_t count, int64_t stride,
                  double box) {
    const int64_t i = global_index();
    if (i >= count) return;
    const atom here = atoms[i];
    const int length = neighbour_count[i];
    double3 force = {};
#pragma unroll 4
    for (int k = 0; k < length; k++) {
        const atom other = atoms[neighbours[i + k * stride]];
        const double x = nearest(here.x - other.x, box), y = nearest(here.y - other.y, box),
                     z = nearest(here.z - other.z, box);
        const double r2 = x * x + y * y + z * z;
        if (r2 < 2.5 * 2.5) {
            const double s2 = 1 / r2, s6 = s2 * s2 * s2, phi = 48 * s6 * (s6 - 0.5) * s2;
            force.x += phi * x, force.y += phi * y, force.z += phi * z;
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
