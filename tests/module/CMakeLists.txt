set(compiler COMPILER="${CMAKE_C_COMPILER}")
ferry_add_test(test_load.c DEFINITIONS ${compiler})

if(NOT FERRY_BUILD_APPS)
    return()
endif()

ferry_add_test(test_cache.c ONCE LIBRARIES ferry_test_programs DEPENDS ferry-compile
               DEFINITIONS ${compiler})

add_executable(module_client client.c)
target_link_libraries(module_client PRIVATE Ferry::ferry)
set_target_properties(module_client PROPERTIES OUTPUT_NAME client
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/module")

set(nvidia_arch "")
if(FERRY_NVIDIA_TARGETS)
    list(GET FERRY_NVIDIA_TARGETS -1 nvidia_arch)
endif()
ferry_add_test(test_machines.c ONCE LIBRARIES ferry_test_programs
               DEPENDS ferry-compile module_client space_fake_cuda
               DEFINITIONS ${compiler} NVIDIA_ARCH="${nvidia_arch}" CUDA_ROOT="${FERRY_CUDA_ROOT}"
                           EMULATED=$<BOOL:${FERRY_EMULATED}>)
