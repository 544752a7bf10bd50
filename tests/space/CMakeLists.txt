ferry_add_test(test_lifetime.c)
ferry_add_test(test_placement.c ONCE INTERNAL)

if(NOT FERRY_BUILD_APPS)
    return()
endif()

# What the tests below run and load lives in test/space.
set(home "${PROJECT_BINARY_DIR}/test/space")
set(helpers space_client space_fake_cuda space_fake_hsa ferry-info)

add_executable(space_client client.c)
target_link_libraries(space_client PRIVATE Ferry::ferry ${CMAKE_DL_LIBS})
set_target_properties(space_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${home}" OUTPUT_NAME client)

# The same program without offload.
add_executable(space_host_client client.c)
target_include_directories(space_host_client PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(space_host_client PRIVATE -fopenmp $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(space_host_client PRIVATE $<TARGET_LINKER_FILE:ferry> -fopenmp m
                      ${CMAKE_DL_LIBS})
add_dependencies(space_host_client ferry)
set_target_properties(space_host_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${home}"
                      OUTPUT_NAME host_client BUILD_RPATH "${PROJECT_BINARY_DIR}/lib;${FERRY_LLVM_LIBDIR}")
list(APPEND helpers space_host_client)

# Only the tests give these the real drivers' file names, so nothing else loads one by accident.
function(add_fake_driver name library)
    add_library(space_${name} MODULE ${name}.c)
    target_include_directories(space_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include"
                               "${PROJECT_SOURCE_DIR}/lib")
    # They declare only the parameters that they read.
    target_compile_options(space_${name} PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)
    target_link_options(space_${name} PRIVATE LINKER:-soname,${library})
    set_target_properties(space_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .driver
                          LIBRARY_OUTPUT_DIRECTORY "${home}")
endfunction()
add_fake_driver(fake_cuda libcuda.so.1)
add_fake_driver(fake_hsa libhsa-runtime64.so.1)

# plugin_<arch>.so holds portable IR for that architecture alone, and needs no toolkit to build.
if(FERRY_HAS_OFFLOAD)
    set(runtime -lomptarget.devicertl)
    if(FERRY_CLANG GREATER 19)
        set(runtime -DWITHOUT_DEVICE_RUNTIME -fopenmp-extensions -fopenmp-cuda-mode)
    endif()
    foreach(arch sm_75 gfx906)
        set(flags -fopenmp --offload-arch=${arch} -fopenmp-target-jit -nogpulib -O2)
        add_custom_command(OUTPUT "${home}/plugin_${arch}.so" DEPENDS plugin.c
            COMMAND "${CMAKE_C_COMPILER}" ${flags} -fPIC -shared "-Wl,-rpath,${FERRY_LLVM_LIBDIR}"
                    "${CMAKE_CURRENT_SOURCE_DIR}/plugin.c" ${runtime}
                    -o "${home}/plugin_${arch}.so" VERBATIM)
        add_custom_target(space_plugin_${arch} DEPENDS "${home}/plugin_${arch}.so")
        list(APPEND helpers space_plugin_${arch})
    endforeach()
endif()

ferry_add_test(test_info.c ONCE LIBRARIES ferry_test_programs DEPENDS ${helpers})
ferry_add_test(test_host.c ONCE LIBRARIES ferry_test_programs DEPENDS ${helpers})
ferry_add_test(test_images.c ONCE INTERNAL DEPENDS ${helpers}
               DEFINITIONS HAS_OFFLOAD=$<BOOL:${FERRY_HAS_OFFLOAD}>)
list(JOIN FERRY_NVIDIA_TARGETS "," nvidia_archs)
ferry_add_test(test_selection.c ONCE LIBRARIES ferry_test_programs DEPENDS ${helpers}
               DEFINITIONS NVIDIA_ARCHS="${nvidia_archs}" CUDA_ROOT="${FERRY_CUDA_ROOT}"
                           USES_IR=$<BOOL:${FERRY_USES_IR}> EMULATED=$<BOOL:${FERRY_EMULATED}>)
