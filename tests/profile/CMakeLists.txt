ferry_add_test(test_counters.c)
ferry_add_test(test_advice.c ONCE INTERNAL)
if(NOT FERRY_BUILD_APPS)
    return()
endif()

add_executable(profile_client client.c)
target_link_libraries(profile_client PRIVATE Ferry::ferry Threads::Threads)
add_library(profile_tool MODULE tool.c)
# Like any tool it has its own name for the struct of a space, which UBSan would object to.
target_compile_options(profile_tool PRIVATE -fno-sanitize=all)
set_target_properties(profile_client profile_tool PROPERTIES PREFIX "" SUFFIX ""
                      C_VISIBILITY_PRESET default
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/profile"
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/profile")
ferry_add_test(test_observers.c LIBRARIES ferry_test_programs DEPENDS profile_client profile_tool)
