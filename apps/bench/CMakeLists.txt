# topics/ holds Ferry's side of each comparison, and openmp/ and cuda/ hold the baselines. A topic
# that needs more sources or libraries adds them in topics/NAME.cmake.
add_library(ferry_bench_harness OBJECT harness.c report.c)
target_link_libraries(ferry_bench_harness PUBLIC ferry_app_common)

file(GLOB sources CONFIGURE_DEPENDS topics/*.c openmp/*.c)
ferry_add_app(ferry-bench ${sources})
target_link_libraries(ferry-bench PRIVATE ferry_bench_harness)

if(FERRY_NVCC)
    file(GLOB baselines CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cuda/*.cu)
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/cuda")
    ferry_add_cuda_sources(ferry-bench ${baselines})
    target_compile_definitions(ferry-bench PRIVATE BENCH_HAS_CUDA)
endif()

file(GLOB extras CONFIGURE_DEPENDS topics/*.cmake)
foreach(extra IN LISTS extras)
    include("${extra}")
endforeach()
