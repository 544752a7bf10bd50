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

ferry_add_test(test_deck.c ONCE SOURCES ../../apps/heat/deck.c LIBRARIES ferry_test_programs)
if(TARGET ferry-heat)
    ferry_add_test(test_heat.c SOURCES ../../apps/heat/job_alone.c ../../apps/heat/published.c
                   LIBRARIES ferry_test_programs ferry_app_heat PkgConfig::FERRY_LIBPNG
                   DEFINITIONS HAS_MPI=$<TARGET_EXISTS:ferry_mpi> DEPENDS ferry-heat)
endif()

# ferry_add_fuzzer(<name> <reader>): builds tests/fuzz/<name>.c on request.
function(ferry_add_fuzzer name reader)
    set(apps "${PROJECT_SOURCE_DIR}/apps")
    add_executable(${name} EXCLUDE_FROM_ALL ../fuzz/${name}.c "${apps}/${reader}"
                   "${apps}/common/lines.c" "${apps}/common/numbers.c")
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined
                           -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(${name} PRIVATE ferry_app_common $<TARGET_LINKER_FILE:ferry>)
    add_dependencies(${name} ferry)
    set_target_properties(${name} PROPERTIES BUILD_RPATH "${PROJECT_BINARY_DIR}/lib")
endfunction()

if(CMAKE_C_COMPILER_ID STREQUAL Clang)
    ferry_add_fuzzer(fuzz_matrix_market cg/matrix_market.c)
    ferry_add_fuzzer(fuzz_deck heat/deck.c)
endif()
