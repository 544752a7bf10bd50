if(NOT FERRY_BUILD_APPS)
    return()
endif()

# Runs the programs, and reads their output.
add_library(ferry_test_programs STATIC programs.c)
target_include_directories(ferry_test_programs PRIVATE ..)
target_link_libraries(ferry_test_programs PUBLIC ferry_app_common)

ferry_add_test(test_common.c ONCE LIBRARIES ferry_test_programs)
ferry_add_test(test_matrix_market.c ONCE SOURCES ../../apps/cg/matrix_market.c
               LIBRARIES ferry_test_programs)
foreach(app cg md npb stream)
    ferry_add_test(test_${app}.c LIBRARIES ferry_test_programs DEPENDS ferry-${app})
endforeach()
target_link_libraries(test_apps_md PRIVATE ferry_app_md)

if(CMAKE_C_COMPILER_ID STREQUAL Clang)
    set(apps "${PROJECT_SOURCE_DIR}/apps")
    add_executable(fuzz_matrix_market EXCLUDE_FROM_ALL ../fuzz/fuzz_matrix_market.c
                   "${apps}/cg/matrix_market.c" "${apps}/common/lines.c" "${apps}/common/numbers.c")
    target_compile_options(fuzz_matrix_market PRIVATE -fsanitize=fuzzer,address,undefined
                           -fno-sanitize-recover=all)
    target_link_options(fuzz_matrix_market PRIVATE -fsanitize=fuzzer,address,undefined)
    target_link_libraries(fuzz_matrix_market PRIVATE ferry_app_common $<TARGET_LINKER_FILE:ferry>)
    add_dependencies(fuzz_matrix_market ferry)
    set_target_properties(fuzz_matrix_market PROPERTIES BUILD_RPATH "${PROJECT_BINARY_DIR}/lib")
endif()
