# nvcc, for programs that hold CUDA baselines. FERRY_NVCC is its path, or empty if it is unusable.

# Some toolkits hold enough for Clang and too little for their own nvcc, so each one is tried.
function(ferry_validate_nvcc usable nvcc)
    set(source "${PROJECT_BINARY_DIR}/CMakeFiles/ferry/baseline.cu")
    file(WRITE "${source}" "#include <cub/version.cuh>\n")
    execute_process(COMMAND "${nvcc}" -c "${source}" -o "${source}.o"
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
        set(${usable} FALSE PARENT_SCOPE)
    endif()
endfunction()

set(FERRY_NVCC "")
if(FERRY_NVIDIA_TARGETS AND FERRY_BUILD_APPS)
    find_program(FERRY_NVCC_PROGRAM nvcc HINTS "${FERRY_CUDA_ROOT}/bin" PATHS /usr/local/cuda/bin
                 VALIDATOR ferry_validate_nvcc)
    if(FERRY_NVCC_PROGRAM)
        file(REAL_PATH "${FERRY_NVCC_PROGRAM}/../.." toolkit)
        find_library(FERRY_CUDART libcudart_static.a HINTS "${toolkit}" PATH_SUFFIXES lib64 lib)
        if(FERRY_CUDART)
            set(FERRY_NVCC "${FERRY_NVCC_PROGRAM}")
        endif()
    endif()
endif()

# ferry_add_cuda_sources(<target> <source.cu>...): compiles them with nvcc, for Ferry's own NVIDIA
# architectures and as PTX, and links the static CUDA runtime.
function(ferry_add_cuda_sources target)
    set(archs ${FERRY_NVIDIA_TARGETS})
    if(FERRY_USES_IR)
        # The driver may be too old to compile this nvcc's PTX.
        list(APPEND archs sm_80 sm_90)
    endif()
    list(TRANSFORM archs REPLACE "^sm_7[02]$" sm_75) # The oldest that CUDA 13 knows.
    list(REMOVE_DUPLICATES archs)
    list(TRANSFORM archs REPLACE "^sm_(.+)$" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]")
    foreach(source IN LISTS ARGN)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/${source}.o")
        add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d" VERBATIM
            COMMAND "${FERRY_NVCC}" -O3 -std=c++17 ${archs} -Xcompiler -fPIC -MD -MF "${object}.d"
                    "-I${PROJECT_SOURCE_DIR}/apps" "-I${PROJECT_SOURCE_DIR}/include"
                    -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}")
        target_sources(${target} PRIVATE "${object}")
    endforeach()
    target_link_libraries(${target} PRIVATE "${FERRY_CUDART}" stdc++ Threads::Threads
                          ${CMAKE_DL_LIBS} rt)
endfunction()
