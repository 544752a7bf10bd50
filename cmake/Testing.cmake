# Helpers that declare tests. Programs land in test/, test/once/ or test/alone/, where
# scripts/run-suite finds them.

pkg_check_modules(FERRY_CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT FERRY_CMOCKA_FOUND)
    message(FATAL_ERROR "Ferry's tests need CMocka; install libcmocka-dev.")
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Whether to run the tests that call a compiler themselves. Sanitizers add nothing to those.
set(FERRY_TEST_TOOLCHAIN ON)
if(FERRY_SANITIZE OR FERRY_SANITIZE_THREADS)
    set(FERRY_TEST_TOOLCHAIN OFF)
endif()

option(FERRY_TEST_VARIANTS "Compile some tests a second time: as C++, or without optimisation" ON)
mark_as_advanced(FERRY_TEST_VARIANTS)

set(FERRY_TEST_SPACES host serial)
if(FERRY_EMULATED)
    list(APPEND FERRY_TEST_SPACES emulated32 emulated64)
endif()

# ferry_add_run(<test> <label> <command>...): one ctest entry. The label is its space, or `toolchain`.
function(ferry_add_run test label)
    set(environment FERRY_SPACE=${label})
    if(label STREQUAL "toolchain")
        set(environment FERRY_SPACE=host)
    elseif(label MATCHES "^emulated([0-9]+)$")
        set(environment FERRY_SPACE=emulated FERRY_EMULATED_WARP=${CMAKE_MATCH_1})
    endif()
    add_test(NAME ${test} COMMAND ${ARGN})
    set_tests_properties(${test} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
                         ENVIRONMENT "${environment};${FERRY_TEST_ENVIRONMENT}")
endfunction()

# ferry_run_on_each_space(<name> <command>...): the ctest entries <name>.<space>.
function(ferry_run_on_each_space name)
    foreach(space IN LISTS FERRY_TEST_SPACES)
        ferry_add_run(${name}.${space} ${space} ${ARGN})
    endforeach()
endfunction()

# The C compiler's driver does this, so that a build needs no second compiler to match the first.
function(ferry_compile_as_cxx target)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE C)
    set_property(TARGET ${target} PROPERTY C_STANDARD)
    set_target_properties(${target} PROPERTIES C_EXTENSIONS ON EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${target} PRIVATE -xc++ -std=c++17)
    if(NOT ARGV1 MATCHES "\\.cpp$") # C's own idioms.
        target_compile_options(${target} PRIVATE -Wno-pedantic -Wno-missing-field-initializers
                               $<$<C_COMPILER_ID:Clang>:-Wno-c99-designator -Wno-missing-braces>)
    endif()
    target_link_libraries(${target} PRIVATE stdc++)
endfunction()

# ferry_add_test(test_<name>.c [ONCE | ALONE] [INTERNAL] [AS_CXX] [SOURCES ...] [LIBRARIES ...]
#                [DEFINITIONS ...] [DEPENDS ...])
#
# In tests/<topic>/, builds the CMocka program test_<topic>_<name> and runs it on each space.
#   ONCE      runs it once, on the host.
#   ALONE     keeps other programs off the GPU meanwhile.
#   INTERNAL  links the library's objects instead of libferry, so hidden functions can be called.
#   AS_CXX    compiles the file as C++17, for a program whose name ends in _cxx.
#   DEPENDS   names targets that the test runs or loads.
function(ferry_add_test source)
    cmake_parse_arguments(arg "ONCE;ALONE;INTERNAL;AS_CXX" "" "SOURCES;LIBRARIES;DEFINITIONS;DEPENDS" ${ARGN})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    string(REGEX REPLACE "^.*/([^/]+)/test_([^/]+)\\.c(pp)?$" "test_\\1_\\2" target "${source}")
    if(arg_AS_CXX)
        string(APPEND target _cxx)
    endif()

    add_executable(${target} "${source}" ${arg_SOURCES})
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/lib"
                               "${PROJECT_SOURCE_DIR}/apps")
    target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
    target_link_libraries(${target} PRIVATE ferry_test_support ${arg_LIBRARIES})
    if(arg_INTERNAL)
        target_link_libraries(${target} PRIVATE ferry_objects)
        # Emulated kernels look up the library's functions by name.
        set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
    else()
        target_link_libraries(${target} PRIVATE Ferry::ferry)
    endif()
    if(arg_AS_CXX)
        ferry_compile_as_cxx(${target} "${source}" ${arg_SOURCES})
    endif()
    if(arg_DEPENDS)
        add_dependencies(${target} ${arg_DEPENDS})
    endif()

    set(folder "${PROJECT_BINARY_DIR}/test")
    if(arg_ALONE)
        string(APPEND folder /alone)
    endif()
    if(arg_ONCE)
        string(APPEND folder /once)
        ferry_add_run(${target} host ${target})
    else()
        ferry_run_on_each_space(${target} ${target})
    endif()
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
endfunction()
