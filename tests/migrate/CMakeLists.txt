if(NOT TARGET Ferry::migrate)
    return()
endif()

find_path(FERRY_UTHASH_INCLUDE_DIR uthash.h)
if(NOT FERRY_UTHASH_INCLUDE_DIR)
    message(FATAL_ERROR "Ferry's migration tests need uthash; install uthash-dev.")
endif()

add_library(migrate_fixtures OBJECT originals.c shapes.c)
target_link_libraries(migrate_fixtures PUBLIC Ferry::migrate PkgConfig::FERRY_CMOCKA Threads::Threads)
target_include_directories(migrate_fixtures PUBLIC .. "${FERRY_UTHASH_INCLUDE_DIR}")

ferry_add_test(test_structures.c LIBRARIES migrate_fixtures)
ferry_add_test(test_containers.c LIBRARIES migrate_fixtures)
ferry_add_test(test_refusals.c LIBRARIES migrate_fixtures)
ferry_add_test(test_forms.c LIBRARIES migrate_fixtures)
ferry_add_test(test_changes.c LIBRARIES migrate_fixtures)
ferry_add_test(test_tracking.c ONCE LIBRARIES migrate_fixtures)

if(TARGET ferry-nbody)
    ferry_run_on_each_space(nbody ferry-nbody --bodies 1500 --steps 2)
    ferry_run_on_each_space(nbody_direct ferry-nbody --bodies 200 --steps 1 --theta 0)
    ferry_run_on_each_space(bench_migrate ferry-bench-migrate --quick)
endif()

if(FERRY_TEST_TOOLCHAIN)
    ferry_add_run(migrate_consumer toolchain "${CMAKE_CURRENT_SOURCE_DIR}/consumer/check"
                  "${PROJECT_BINARY_DIR}" "${CMAKE_C_COMPILER}")
endif()
