// The parts of CUDA and HIP that Ferry does not have, by the starts of their names.
#include "cuda.h"

using namespace llvm;

namespace {
struct lack {
    StringRef message, names, headers;
};

// A name here stands for itself, or with a star for all that start so. "cuda" also stands for
// "hip".
constexpr lack lacks[] = {
    {"textures and surfaces; read the data through a pointer",
     "tex1D* tex2D* tex3D* texCubemap* surf1Dread surf1Dwrite surf2Dread surf2Dwrite surf3Dread "
     "surf3Dwrite cudaTexture* cudaSurface* cudaCreateTexture* cudaCreateSurface* cudaBindTexture* "
     "cudaUnbindTexture cudaArray cudaArray_t cudaMallocArray cudaMalloc3DArray cudaChannelFormat* "
     "cudaCreateChannelDesc cudaResourceDesc cudaReadMode*",
     "texture_* surface_* cuda_texture_types.h"},
    {"tensor cores; multiply with plain arithmetic", "nvcuda", "mma.h rocwmma/*"},
    {"CUDA's and ROCm's libraries; use Ferry's algorithms, or call the library from a file that "
     "its "
     "vendor's compiler builds",
     "",
     "cublas* cufft* curand* cusparse* cusolver* cudnn* cutensor* cutlass/* nccl.h npp* nvrtc.h "
     "nvml.h "
     "nvToolsExt* nvtx3/* thrust/* cub/* cuda/* hipblas* hipfft* hiprand* hipsparse* hipsolver* "
     "hipcub/* rocblas* rocfft* rocrand* rocprim/* rccl* hip/hiprtc.h"},
    {"managed memory; use cudaMalloc and cudaMemcpy, or cudaMallocHost",
     "__managed__ cudaMallocManaged cudaMemPrefetchAsync cudaMemAdvise cudaStreamAttachMemAsync",
     ""},
    {"CUDA's graphs; launch the kernels inside FERRY_BATCH",
     "cudaGraph_t cudaGraphExec_t cudaGraphNode_t cudaStreamBeginCapture", ""},
    {"barriers across a grid; end the kernel there, or use FERRY_FUSED",
     "cudaLaunchCooperativeKernel* this_grid this_cluster __cluster_dims__", ""},
    {"launches by an array of arguments; use <<<...>>>", "cudaLaunchKernel cudaLaunchKernelEx", ""},
    {"the occupancy calculator; size the grid by multiProcessorCount",
     "cudaOccupancyMax* cudaFuncGetAttributes", "cuda_occupancy.h"},
    {"3-D copies; use cudaMallocPitch and cudaMemcpy2D",
     "cudaMalloc3D cudaMemcpy3D* cudaMemset3D* cudaPitchedPtr", ""},
    {"memory pools; use cudaMalloc", "cudaMemPool_t", ""},
    {"asynchronous copies within a kernel; copy with assignments", "__pipeline_memcpy_async",
     "cuda_pipeline* cuda_awbarrier* cooperative_groups/memcpy_async.h"},
    {"reals of fewer than 16 bits; use __half", "",
     "cuda_fp8.h cuda_fp6.h cuda_fp4.h hip/hip_fp8.h"},
    {"atomics among devices; use atomics within one",
     "atomicAdd_system atomicSub_system atomicExch_system atomicMin_system atomicMax_system "
     "atomicInc_system atomicDec_system atomicCAS_system atomicAnd_system atomicOr_system "
     "atomicXor_system",
     ""},
    {"CUDA's driver interface; use the runtime's calls",
     "cuInit CUdevice CUcontext CUmodule CUfunction CUdeviceptr", ""},
};

bool is_listed(StringRef list, StringRef name) {
    for (StringRef entry; std::tie(entry, list) = list.split(' '), !entry.empty();) {
        StringRef rest = name;
        if (entry.starts_with("cuda") && rest.consume_front("hip")) entry = entry.drop_front(4);
        if (entry.consume_back("*") ? rest.starts_with(entry) : rest == entry) return true;
    }
    return false;
}
} // namespace

StringRef ferry::lack_behind_name(StringRef name) {
    for (const lack &each : lacks)
        if (is_listed(each.names, name)) return each.message;
    return {};
}

StringRef ferry::lack_behind_header(StringRef header) {
    if (header.starts_with("hip/hip_") && !header.contains("fp8")) return {};
    for (const lack &each : lacks)
        if (is_listed(each.headers, header)) return each.message;
    return {};
}
