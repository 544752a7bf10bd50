// cuSPARSE's product. The library is large and optional, so it is loaded only when it is needed.
#include "bench/app_baselines.h"

#if __has_include(<cusparse.h>)
#include <chrono>
#include <cusparse.h>
#include <dlfcn.h>
#include <string>

#include "bench/cuda/common.cuh"

struct cusparse_plan {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseSpMVAlg_t algorithm;
    void *scratch;
};

namespace {
const double one = 1, zero = 0;

void *library() {
    static void *handle =
        dlopen(("libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR)).c_str(), RTLD_NOW);
    return handle;
}

template <typename Function, typename... Arguments>
void call(const char *name, Arguments... arguments) {
    const auto function = reinterpret_cast<Function *>(dlsym(library(), name));
    if (function && function(arguments...) == CUSPARSE_STATUS_SUCCESS) return;
    std::fprintf(stderr, "ferry-bench: %s failed\n", name);
    std::exit(EXIT_FAILURE);
}

#define CUSPARSE(name, ...) call<decltype(cusparse##name)>("cusparse" #name, __VA_ARGS__)
#define PRODUCT(plan)                                                                    \
    (plan)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, (plan)->a, (plan)->x, &zero, \
        (plan)->y, CUDA_R_64F, (plan)->algorithm

void plan_with(csr_arrays *arrays, cusparseSpMVAlg_t algorithm) {
    cusparse_plan *plan = arrays->plan = new cusparse_plan{};
    plan->algorithm = algorithm;
    CUSPARSE(Create, &plan->handle);
    CUSPARSE(CreateCsr, &plan->a, arrays->rows, arrays->rows, arrays->nonzeros, arrays->start,
             arrays->column, arrays->value, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
             CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    CUSPARSE(CreateDnVec, &plan->x, arrays->rows, arrays->x, CUDA_R_64F);
    CUSPARSE(CreateDnVec, &plan->y, arrays->rows, arrays->y, CUDA_R_64F);
    size_t bytes = 0;
    CUSPARSE(SpMV_bufferSize, PRODUCT(plan), &bytes);
    check(cudaMalloc(&plan->scratch, bytes + 1));
#if CUSPARSE_VERSION >= 12300
    CUSPARSE(SpMV_preprocess, PRODUCT(plan), plan->scratch);
#endif
}

auto time_with(csr_arrays *arrays, cusparseSpMVAlg_t algorithm) {
    plan_with(arrays, algorithm);
    cusparse_product(arrays);
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < 10; run++) cusparse_product(arrays);
    const auto elapsed = std::chrono::steady_clock::now() - start;
    cusparse_release(arrays);
    return elapsed;
}
} // namespace

// Keeps the faster of the library's two algorithms for this matrix.
bool cusparse_prepare(csr_arrays *arrays) {
    if (!library()) return false;
    const bool first_wins =
        time_with(arrays, CUSPARSE_SPMV_CSR_ALG1) <= time_with(arrays, CUSPARSE_SPMV_CSR_ALG2);
    plan_with(arrays, first_wins ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2);
    return true;
}

void cusparse_product(void *arrays) {
    const cusparse_plan *plan = static_cast<csr_arrays *>(arrays)->plan;
    CUSPARSE(SpMV, PRODUCT(plan), plan->scratch);
    finish();
}

void cusparse_release(csr_arrays *arrays) {
    cusparse_plan *plan = arrays->plan;
    check(cudaFree(plan->scratch));
    CUSPARSE(DestroyDnVec, plan->x);
    CUSPARSE(DestroyDnVec, plan->y);
    CUSPARSE(DestroySpMat, plan->a);
    CUSPARSE(Destroy, plan->handle);
    delete plan;
    arrays->plan = nullptr;
}

#else
bool cusparse_prepare(csr_arrays *) { return false; }
void cusparse_product(void *) {}
void cusparse_release(csr_arrays *) {}
#endif
