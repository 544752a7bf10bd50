#include "backend/openmp/probe.h"

#include "base/error.h"

#if defined(__NVPTX__)
#define PROBE_PASS FERRY_IMPL_NVIDIA
#elif defined(__AMDGCN__)
#define PROBE_PASS FERRY_IMPL_AMD
#elif defined(FERRY_IMPL_EMULATED_PASS)
#define PROBE_PASS FERRY_IMPL_EMULATED
#else
#define PROBE_PASS FERRY_IMPL_HOST
#endif

ferry_status ferry_impl_run_probe(int device, ferry_impl_space_kind kind) {
    int pass = FERRY_IMPL_HOST;
#if defined(__clang__) && defined(_OPENMP)
#pragma omp target device(device) map(from : pass)
    pass = PROBE_PASS;
#endif
    if (pass == (int)kind) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_SPACE,
                      "a trial kernel for OpenMP device %d ran on the host instead; build Ferry "
                      "with Clang 19 and offload, and leave OMP_TARGET_OFFLOAD unset",
                      device);
}
