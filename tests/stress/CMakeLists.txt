add_library(stress_tasks OBJECT tasks.c)
target_include_directories(stress_tasks PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(stress_tasks PRIVATE ferry_test_support ferry_flags)

ferry_add_test(test_threads.c LIBRARIES stress_tasks Threads::Threads)
ferry_add_test(test_endurance.c ALONE LIBRARIES stress_tasks)
ferry_add_test(test_full_device.c ALONE LIBRARIES stress_tasks)
ferry_add_test(test_huge_views.c ALONE)

add_library(preloaded_tool MODULE preloaded_tool.c)
target_compile_options(preloaded_tool PRIVATE -fno-sanitize=all)
set_target_properties(preloaded_tool PROPERTIES PREFIX "" SUFFIX ""
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/stress")
if(FERRY_HAS_OFFLOAD AND FERRY_TEST_TOOLCHAIN)
    ferry_add_run(preloaded_tool host env LD_PRELOAD=$<TARGET_FILE:preloaded_tool>
                  $<TARGET_FILE:test_stress_threads>)
    set_tests_properties(preloaded_tool PROPERTIES PASS_REGULAR_EXPRESSION "the tool came first")
endif()

if(FERRY_SANITIZE_THREADS)
    ferry_add_run(test_stress_threads.traced host env FERRY_PROFILE=trace.json
                  $<TARGET_FILE:test_stress_threads> sixteen_threads_do*)
    add_executable(planted_race planted_race.c)
    target_link_libraries(planted_race PRIVATE Ferry::ferry)
    set_target_properties(planted_race PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    ferry_add_run(planted_race host planted_race)
    set_tests_properties(planted_race PROPERTIES
                         PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race[^\n]*planted_race.c:9")
endif()

# The linker sends the functions that failing.c wraps there, from the program and from a copy of
# the migration component.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS failing.c)
file(STRINGS failing.c lines REGEX "^WRAP\\(")
string(REGEX MATCHALL "WRAP\\([a-z_]+" wrapped "${lines}")
list(TRANSFORM wrapped REPLACE "WRAP\\(" "LINKER:--wrap=")

if(TARGET Ferry::migrate AND NOT FERRY_SANITIZE_THREADS)
    add_library(failing_migrate SHARED $<TARGET_OBJECTS:ferry_migrate>)
    target_link_libraries(failing_migrate PRIVATE PkgConfig::FERRY_LIBDW Threads::Threads)
    target_link_options(failing_migrate PRIVATE ${wrapped})
    target_compile_options(failing_migrate INTERFACE
                           $<TARGET_PROPERTY:ferry_migrate,INTERFACE_COMPILE_OPTIONS>)
    set_target_properties(failing_migrate PROPERTIES LINKER_LANGUAGE C)
endif()
ferry_add_test(test_allocation_failures.c INTERNAL SOURCES failing.c DEPENDS preloaded_tool
               LIBRARIES stress_tasks $<TARGET_NAME_IF_EXISTS:failing_migrate>
               DEFINITIONS HAS_MIGRATION=$<TARGET_EXISTS:failing_migrate>)
target_link_options(test_stress_allocation_failures PRIVATE ${wrapped})
