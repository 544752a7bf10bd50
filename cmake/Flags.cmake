# The flags of any code that holds kernels: Ferry's own, and through the CMake package and
# pkg-config, its users'. Each list item is one option with its argument, which must stay together.
#
#   FERRY_COMPILE_FLAGS, FERRY_LINK_FLAGS             for the compiler that built Ferry
#   FERRY_HOST_COMPILE_FLAGS, FERRY_HOST_LINK_FLAGS   for any compiler, without offload
#   FERRY_HAS_OFFLOAD                                 whether the build has an offload target

set(FERRY_HOST_COMPILE_FLAGS -fopenmp)
set(FERRY_HOST_LINK_FLAGS -fopenmp)
if(FERRY_LLVM_LIBDIR)
    # LLVM's libgomp.so there is libomp, so a gcc program shares one pool of threads with Ferry.
    list(APPEND FERRY_HOST_LINK_FLAGS "-L${FERRY_LLVM_LIBDIR}" "-Wl,-rpath,${FERRY_LLVM_LIBDIR}")
endif()

set(triples "")
set(offload_flags "")
foreach(vendor NVIDIA AMD)
    set(triple amdgcn-amd-amdhsa)
    if(vendor STREQUAL "NVIDIA")
        set(triple nvptx64-nvidia-cuda)
    endif()
    if(FERRY_${vendor}_TARGETS)
        list(JOIN FERRY_${vendor}_TARGETS "," archs)
        list(APPEND triples ${triple})
        list(APPEND offload_flags "-Xopenmp-target=${triple} --offload-arch=${archs}"
             ${FERRY_${vendor}_FLAGS})
    endif()
endforeach()
if(FERRY_EMULATED)
    list(APPEND triples x86_64-pc-linux-gnu)
    list(APPEND offload_flags "-Xopenmp-target=x86_64-pc-linux-gnu -DFERRY_IMPL_EMULATED_PASS")
endif()
list(REMOVE_DUPLICATES offload_flags)

set(FERRY_COMPILE_FLAGS ${FERRY_HOST_COMPILE_FLAGS})
set(FERRY_LINK_FLAGS ${FERRY_HOST_LINK_FLAGS})
set(FERRY_HAS_OFFLOAD OFF)
if(triples)
    set(FERRY_HAS_OFFLOAD ON)
    list(JOIN triples "," triples)
    list(PREPEND offload_flags -fopenmp-targets=${triples})
    list(APPEND FERRY_COMPILE_FLAGS ${offload_flags} -fopenmp-extensions -fopenmp-cuda-mode)
    # libomptarget cannot register a shared library's kernels again after dlclose.
    list(APPEND FERRY_LINK_FLAGS ${offload_flags} -Wl,-z,nodelete)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    # Clang warns about every `omp simd` loop that it leaves scalar.
    list(APPEND FERRY_COMPILE_FLAGS -Wno-pass-failed)
endif()
if(FERRY_AMD_TARGETS)
    # Clang 19's AMD back end crashes when it links below -O2. Unlike -O2, this option of the
    # offload linker leaves the user's own level alone when one command compiles and links.
    list(APPEND FERRY_LINK_FLAGS -Wl,--opt-level=O3)
endif()
