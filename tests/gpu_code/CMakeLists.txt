if(NOT FERRY_NVIDIA_TARGETS AND NOT FERRY_AMD_TARGETS)
    return()
endif()

add_executable(main_kernels kernels.c)
target_link_libraries(main_kernels PRIVATE Ferry::ferry)
# The checks describe optimised code, whatever the build's type.
target_compile_options(main_kernels PRIVATE -O3)
set_target_properties(main_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
ferry_run_on_each_space(main_kernels main_kernels)

set(form native)
if(FERRY_USES_IR)
    set(form ir)
endif()
ferry_add_run(gpu_code toolchain "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/disassemble.py"
              "${FERRY_LLVM_LIBDIR}/../bin" $<TARGET_FILE:main_kernels> ${form}
              ${FERRY_NVIDIA_TARGETS} ${FERRY_AMD_TARGETS})

if(FERRY_AMD_TARGETS AND NOT FERRY_USES_IR)
    ferry_add_run(gpu_code_scratch toolchain "${Python3_EXECUTABLE}" -B
                  "${CMAKE_CURRENT_SOURCE_DIR}/scratch.py" "${FERRY_LLVM_LIBDIR}/../bin"
                  "${PROJECT_BINARY_DIR}")
endif()
