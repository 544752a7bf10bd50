ferry_add_test(test_blocks.c)
ferry_add_test(test_streams.c)
ferry_add_test(test_random.c LIBRARIES Threads::Threads)
ferry_add_test(test_memory.c ALONE)

if(FERRY_BUILD_APPS)
    add_executable(async_client client.c)
    target_link_libraries(async_client PRIVATE Ferry::ferry)
    set_target_properties(async_client PROPERTIES OUTPUT_NAME client
                          RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/async")
    ferry_add_test(test_process.c LIBRARIES ferry_test_programs DEPENDS async_client)
endif()

if(FERRY_NVCC)
    ferry_add_test(test_cuda.c)
    ferry_add_cuda_sources(test_async_cuda foreign.cu)
endif()
