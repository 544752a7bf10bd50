# Finds the compiler's offload runtime and each GPU vendor's tools. Each function sets `missing`
# to the cause and remedy when it finds nothing usable, and to "" otherwise.

# Sets FERRY_LLVM_LIBDIR, the folder of libomp and libomptarget.
function(ferry_find_offload_runtime)
    set(missing "")
    if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_C_COMPILER_VERSION MATCHES "^19\\.")
        string(CONCAT missing "the compiler is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}; "
                              "configure a new build folder with CC=clang-19")
        return(PROPAGATE missing)
    endif()
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-resource-dir
                    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(SET FERRY_LLVM_LIBDIR NORMALIZE "${resources}/../..")
    string(REGEX REPLACE "/$" "" FERRY_LLVM_LIBDIR "${FERRY_LLVM_LIBDIR}")
    if(NOT EXISTS "${FERRY_LLVM_LIBDIR}/libomptarget.so")
        set(missing "${FERRY_LLVM_LIBDIR} has no libomptarget.so; install libomp-19-dev")
    elseif(NOT EXISTS "${FERRY_LLVM_LIBDIR}/../bin/clang-linker-wrapper")
        set(missing "clang-linker-wrapper was not found; install clang-tools-19")
    endif()
    return(PROPAGATE missing FERRY_LLVM_LIBDIR)
endfunction()

# Sets FERRY_CUDA_ROOT and FERRY_CUDA_VERSION.
function(ferry_find_cuda)
    set(roots "${FERRY_CUDA_PATH}")
    if(NOT roots)
        find_program(ptxas NAMES ptxas NO_CACHE)
        if(ptxas)
            file(REAL_PATH "${ptxas}" ptxas)
            string(REGEX REPLACE "/bin/ptxas$" "" beside_ptxas "${ptxas}")
        endif()
        set(roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${beside_ptxas}
                  /usr/local/cuda /usr/lib/cuda)
    endif()
    foreach(root IN LISTS roots)
        if(EXISTS "${root}/nvvm/libdevice/libdevice.10.bc" AND IS_DIRECTORY "${root}/include")
            execute_process(COMMAND "${root}/bin/ptxas" --version OUTPUT_VARIABLE banner
                            ERROR_QUIET)
            if(banner MATCHES "release ([0-9]+\\.[0-9]+)")
                set(FERRY_CUDA_ROOT "${root}")
                set(FERRY_CUDA_VERSION ${CMAKE_MATCH_1})
                set(missing "")
                return(PROPAGATE missing FERRY_CUDA_ROOT FERRY_CUDA_VERSION)
            endif()
        endif()
    endforeach()
    string(CONCAT missing "no CUDA toolkit was found; set FERRY_CUDA_PATH to a folder that holds "
                          "bin/ptxas, include and nvvm/libdevice")
    return(PROPAGATE missing)
endfunction()

# Sets FERRY_ROCM_BITCODE, the folder of the libraries that give AMD kernels libm.
function(ferry_find_rocm)
    set(roots "${FERRY_ROCM_PATH}")
    if(NOT roots)
        set(roots $ENV{ROCM_PATH} /opt/rocm $ENV{CONDA_PREFIX} /usr)
    endif()
    find_path(FERRY_ROCM_BITCODE ocml.bc PATHS ${roots} NO_CACHE NO_DEFAULT_PATH
              PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
                            lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)
    set(missing "")
    if(NOT FERRY_ROCM_BITCODE)
        string(CONCAT missing "no ROCm device libraries were found; set FERRY_ROCM_PATH to a "
                              "folder that holds amdgcn/bitcode/ocml.bc")
    elseif(NOT EXISTS "${FERRY_LLVM_LIBDIR}/../bin/ld.lld")
        set(missing "AMD code is linked by ld.lld; install lld-19")
    endif()
    return(PROPAGATE missing FERRY_ROCM_BITCODE)
endfunction()
