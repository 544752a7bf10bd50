# Finds the compiler's offload runtime and each GPU vendor's tools. Each ferry_find_ function sets
# `missing` to the cause and remedy when it finds nothing usable, and to "" otherwise.

# Sets FERRY_LLVM_LIBDIR, the folder of libomp and libomptarget, and FERRY_CLANG, which is 19 or 22.
function(ferry_find_offload_runtime)
    set(missing "")
    if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_C_COMPILER_VERSION MATCHES "^(19|22)\\.")
        string(CONCAT missing "the compiler is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}; "
                              "configure a new build folder with CC=clang-19 or CC=clang-22")
        return(PROPAGATE missing)
    endif()
    set(FERRY_CLANG ${CMAKE_MATCH_1})
    set(FERRY_OFFLOAD_PACKAGES libomp-${FERRY_CLANG}-dev)
    if(FERRY_CLANG GREATER 19)
        string(APPEND FERRY_OFFLOAD_PACKAGES ", liboffload-${FERRY_CLANG}-dev")
    endif()
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-resource-dir
                    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(FERRY_LLVM_LIBDIR "${resources}/../.." ABSOLUTE)
    if(NOT EXISTS "${FERRY_LLVM_LIBDIR}/libomptarget.so")
        set(missing "${FERRY_LLVM_LIBDIR} has no libomptarget.so; install ${FERRY_OFFLOAD_PACKAGES}")
    elseif(NOT EXISTS "${FERRY_LLVM_LIBDIR}/../bin/clang-linker-wrapper")
        set(missing "clang-linker-wrapper was not found; install clang-tools-${FERRY_CLANG}")
    endif()
    return(PROPAGATE missing FERRY_LLVM_LIBDIR FERRY_CLANG FERRY_OFFLOAD_PACKAGES)
endfunction()

# Sets FERRY_CUDA_ROOT and FERRY_CUDA_VERSION.
function(ferry_find_cuda)
    set(roots "${FERRY_CUDA_PATH}")
    set(missing "no CUDA toolkit was found")
    if(roots)
        set(missing "'${FERRY_CUDA_PATH}' is not a CUDA toolkit")
    else()
        find_program(ferry_ptxas NAMES ptxas NO_CACHE)
        set(beside_ptxas "")
        if(ferry_ptxas)
            file(REAL_PATH "${ferry_ptxas}" ferry_ptxas)
            get_filename_component(beside_ptxas "${ferry_ptxas}/../.." ABSOLUTE)
        endif()
        set(roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${beside_ptxas}
                  /usr/local/cuda)
    endif()
    foreach(root IN LISTS roots)
        execute_process(COMMAND "${root}/bin/ptxas" --version OUTPUT_VARIABLE banner ERROR_QUIET)
        if(EXISTS "${root}/nvvm/libdevice/libdevice.10.bc" AND IS_DIRECTORY "${root}/include"
           AND banner MATCHES "release ([0-9]+\\.[0-9]+)")
            set(FERRY_CUDA_ROOT "${root}")
            set(FERRY_CUDA_VERSION ${CMAKE_MATCH_1})
            set(missing "")
            return(PROPAGATE missing FERRY_CUDA_ROOT FERRY_CUDA_VERSION)
        endif()
    endforeach()
    string(APPEND missing "; set FERRY_CUDA_PATH to a folder that holds bin/ptxas, include and "
                          "nvvm/libdevice")
    return(PROPAGATE missing)
endfunction()

# Sets FERRY_ROCM_BITCODE, the folder of the libraries that give AMD kernels libm.
function(ferry_find_rocm)
    set(roots "${FERRY_ROCM_PATH}")
    set(missing "'${FERRY_ROCM_PATH}' has no ROCm device libraries")
    if(NOT roots)
        set(roots $ENV{ROCM_PATH} /opt/rocm $ENV{CONDA_PREFIX} /usr)
        set(missing "no ROCm device libraries were found")
    endif()
    find_path(FERRY_ROCM_BITCODE ocml.bc PATHS ${roots} NO_CACHE NO_DEFAULT_PATH
              PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
                            lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)
    if(NOT FERRY_ROCM_BITCODE)
        string(APPEND missing "; set FERRY_ROCM_PATH to a folder that holds amdgcn/bitcode/ocml.bc")
    elseif(NOT EXISTS "${FERRY_LLVM_LIBDIR}/../bin/ld.lld")
        set(missing "AMD code is linked by ld.lld; install lld-${FERRY_CLANG}")
    else()
        get_filename_component(FERRY_ROCM_BITCODE "${FERRY_ROCM_BITCODE}" ABSOLUTE)
        set(missing "")
    endif()
    return(PROPAGATE missing FERRY_ROCM_BITCODE)
endfunction()

# Sets `out` to whether Clang has OpenMP's runtime for these devices. Debian's Clang 22 has none.
function(ferry_has_device_runtime out triple)
    if(FERRY_CLANG EQUAL 19 OR EXISTS "${FERRY_LLVM_LIBDIR}/${triple}/libompdevice.a")
        set(${out} ON PARENT_SCOPE)
    else()
        set(${out} OFF PARENT_SCOPE)
    endif()
endfunction()

# Sets `archs` to those that Clang can compile OpenMP for.
function(ferry_archs_of_clang backend)
    if(FERRY_CLANG EQUAL 19)
        file(GLOB archs "${FERRY_LLVM_LIBDIR}/libomptarget-${backend}-*.bc")
        list(TRANSFORM archs REPLACE "^.*-([a-z0-9_]+)\\.bc$" "\\1")
        return(PROPAGATE archs)
    endif()
    set(triple amdgcn-amd-amdhsa)
    if(backend STREQUAL "nvptx")
        set(triple nvptx64-nvidia-cuda)
    endif()
    execute_process(COMMAND "${CMAKE_C_COMPILER}" --target=${triple} -nogpulib --print-supported-cpus
                    OUTPUT_VARIABLE listing ERROR_VARIABLE listing)
    string(REGEX MATCHALL "(sm_[0-9]+|gfx[0-9a-f]+)\n" archs "${listing}")
    list(TRANSFORM archs STRIP)
    if(backend STREQUAL "nvptx")
        execute_process(COMMAND "${FERRY_CUDA_ROOT}/bin/ptxas" --help OUTPUT_VARIABLE help)
        string(REGEX MATCHALL "sm_[0-9]+" known "${help}")
        list(JOIN known "|" known)
        list(FILTER archs INCLUDE REGEX "^(${known})$")
    endif()
    list(SORT archs COMPARE NATURAL)
    return(PROPAGATE archs)
endfunction()

# Sets `out` to the architectures that the vendor's tools and Clang both cover.
function(ferry_buildable_archs out backend)
    ferry_archs_of_clang(${backend})
    set(buildable "")
    foreach(arch IN LISTS archs)
        if(arch MATCHES "^sm_([0-9]+)$")
            # Before sm_70, the threads of a warp cannot wait for one another.
            if(CMAKE_MATCH_1 GREATER_EQUAL 70)
                list(APPEND buildable ${arch})
            endif()
        elseif(arch MATCHES "^gfx(.+)$")
            if(EXISTS "${FERRY_ROCM_BITCODE}/oclc_isa_version_${CMAKE_MATCH_1}.bc")
                list(APPEND buildable ${arch})
            endif()
        endif()
    endforeach()
    set(${out} ${buildable} PARENT_SCOPE)
endfunction()

# Sets `out` to the architectures of this machine's GPUs.
function(ferry_installed_archs out backend)
    execute_process(COMMAND "${FERRY_LLVM_LIBDIR}/../bin/${backend}-arch" TIMEOUT 30
                    OUTPUT_VARIABLE listing ERROR_QUIET)
    string(REGEX MATCHALL "sm_[0-9]+|gfx[0-9a-f]+" archs "${listing}")
    list(REMOVE_DUPLICATES archs)
    set(${out} ${archs} PARENT_SCOPE)
endfunction()

# Builds one kernel that calls libm, because tools can be present and still too new or too old.
function(ferry_try_kernel vendor)
    set(missing "")
    if(NOT "${ARGN}" STREQUAL "${FERRY_${vendor}_FLAGS_THAT_WORK}")
        set(folder "${PROJECT_BINARY_DIR}/CMakeFiles/ferry")
        file(WRITE "${folder}/kernel.c" "#include <math.h>\nint main(void) {\ndouble x = 1;\n"
                                        "#pragma omp target teams ompx_bare num_teams(1) "
                                        "thread_limit(1) map(x)\nx = exp(x);\n}\n")
        execute_process(COMMAND "${CMAKE_C_COMPILER}" -fopenmp -fopenmp-extensions -fopenmp-cuda-mode
                                -O2 ${ARGN} kernel.c -lm
                        WORKING_DIRECTORY "${folder}" RESULT_VARIABLE failed
                        OUTPUT_VARIABLE log ERROR_VARIABLE log)
        if(failed)
            file(WRITE "${folder}/${vendor}.log" "${log}")
            string(CONCAT missing "Clang ${FERRY_CLANG} cannot build a kernel with the vendor's tools "
                                  "that were found; see ${folder}/${vendor}.log")
        else()
            set(FERRY_${vendor}_FLAGS_THAT_WORK "${ARGN}" CACHE INTERNAL "")
        endif()
    endif()
    return(PROPAGATE missing)
endfunction()
