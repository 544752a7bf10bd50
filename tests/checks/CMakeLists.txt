# What the plug-in refuses, and what it must accept. expect.py gives the files' form.
ferry_add_test(test_accepted.c)
ferry_add_test(test_nesting.c)
if(NOT FERRY_TEST_TOOLCHAIN OR NOT FERRY_PLUGIN_FILE)
    return()
endif()

set(plugin "${PROJECT_BINARY_DIR}/lib/${FERRY_PLUGIN_FILE}")
set(compile "${CMAKE_C_COMPILER}" -std=gnu11 -fopenmp -Wno-unused-value
            "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/include/${FERRY_SHIMS}"
            "-fplugin=${plugin}" "-fpass-plugin=${plugin}")
function(ferry_add_expectations test file)
    ferry_add_run(checks_${test} toolchain "${Python3_EXECUTABLE}"
                  "${CMAKE_CURRENT_SOURCE_DIR}/expect.py" "${CMAKE_CURRENT_SOURCE_DIR}/${file}"
                  ${compile} ${ARGN})
endfunction()

foreach(name writes temporaries jumps scans macros)
    ferry_add_expectations(${name} ${name}.c)
endforeach()
foreach(name writes temporaries scans)
    ferry_add_expectations(${name}_checked ${name}.c -DFERRY_CHECKED)
endforeach()

ferry_add_run(checks_quiet toolchain "${CMAKE_CURRENT_SOURCE_DIR}/quiet" "${CMAKE_C_COMPILER}"
              "${PROJECT_BINARY_DIR}")

if(FERRY_HAS_OFFLOAD)
    list(JOIN FERRY_COMPILE_FLAGS " " flags)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    ferry_add_expectations(launches launches.c ${flags})
    ferry_add_expectations(devices devices.c ${flags})
    ferry_add_expectations(classes classes.cpp ${flags} -std=c++17)
    ferry_add_expectations(fortified devices.c ${flags} -O2 -D_FORTIFY_SOURCE=2)
endif()
