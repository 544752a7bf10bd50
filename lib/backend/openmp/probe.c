#include "backend/openmp/openmp.h"
#include "base/error.h"

ferry_status ferry_impl_openmp_confirm(ferry_space space) {
    int ran_on_device = 0;
#if defined(__clang__) && defined(_OPENMP)
#pragma omp target FERRY_IMPL_ONE_THREAD device(space->device) map(from : ran_on_device)
    ran_on_device = FERRY_IMPL_GPU_PASS;
#endif
    if (ran_on_device) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "a trial kernel for OpenMP device %d ran on the host instead; build Ferry "
                      "with Clang 19 or 22 and offload, and leave OMP_TARGET_OFFLOAD unset",
                      space->device);
}
