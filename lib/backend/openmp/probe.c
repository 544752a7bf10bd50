#include "backend/openmp/openmp.h"
#include "base/error.h"

// A bare kernel needs no device runtime, and gets the grid that the host's pass names.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define FERRY_IMPL_TRIAL_GRID teams ompx_bare num_teams(1) thread_limit(1)
#elif defined(FERRY_IMPL_EMULATED_PASS)
#define FERRY_IMPL_TRIAL_GRID
#else
#define FERRY_IMPL_TRIAL_GRID teams num_teams(1) thread_limit(1)
#endif

ferry_status ferry_impl_openmp_confirm(ferry_space space) {
    int ran_on_device = 0;
#if defined(__clang__) && defined(_OPENMP)
#pragma omp target FERRY_IMPL_TRIAL_GRID device(space->device) map(from : ran_on_device)
    ran_on_device = FERRY_IMPL_GPU_PASS;
#endif
    if (ran_on_device) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "a trial kernel for OpenMP device %d ran on the host instead; build Ferry "
                      "with Clang 19 or 22 and offload, and leave OMP_TARGET_OFFLOAD unset",
                      space->device);
}
