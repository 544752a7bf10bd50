# ferry-nvcc, and the headers that stand for CUDA's and HIP's. It needs the plug-in.
if(NOT FERRY_PLUGIN_FILE)
    return()
endif()

# ferry_stand_in(<part> <name>...): makes each name a header that includes ferry/impl/nvcc/<part>.h.
function(ferry_stand_in part)
    foreach(name IN LISTS ARGN)
        file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/ferry/impl/vendor_names/${name}.h"
             CONTENT "#include <ferry/impl/nvcc/${part}.h>\n")
    endforeach()
endfunction()

ferry_stand_in(runtime builtin_types cuda cuda_profiler_api cuda_runtime cuda_runtime_api
               device_atomic_functions device_functions device_launch_parameters driver_types
               host_defines math_functions vector_functions vector_types)
ferry_stand_in(hip hip/hip_runtime hip/hip_runtime_api hip/hip_vector_types hip/device_functions)
ferry_stand_in(half cuda_fp16 cuda_bf16 hip/hip_fp16 hip/hip_bf16)
ferry_stand_in(groups cooperative_groups cooperative_groups/reduce hip/hip_cooperative_groups)
ferry_stand_in(complex cuComplex hip/hip_complex)
ferry_stand_in(constants math_constants)

set(libraries ../lib)
configure_file(ferry-nvcc "${PROJECT_BINARY_DIR}/bin/ferry-nvcc" @ONLY)
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
configure_file(ferry-nvcc "${PROJECT_BINARY_DIR}/staging/ferry-nvcc" @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/staging/ferry-nvcc" TYPE BIN)
