# The suites that ferry-nvcc compiles, and the test of its command line.
if(NOT FERRY_TEST_TOOLCHAIN OR NOT EXISTS "${PROJECT_BINARY_DIR}/bin/ferry-nvcc")
    return()
endif()

set(nvcc "${PROJECT_BINARY_DIR}/bin/ferry-nvcc")
file(GLOB headers CONFIGURE_DEPENDS *.cuh ../cuda/device.h "${PROJECT_SOURCE_DIR}/include/ferry/impl/nvcc/*.h")

# ferry_add_nvcc_test(<name> <option or further source>...): builds and runs test_<name>.cu.
function(ferry_add_nvcc_test name)
    set(program "${PROJECT_BINARY_DIR}/test/test_nvcc_${name}")
    set(sources test_${name}.cu ${ARGN})
    list(FILTER sources EXCLUDE REGEX "^-")
    add_custom_command(OUTPUT "${program}"
                       COMMAND "${nvcc}" -I.. -Xcompiler -Wall,-Wextra $<$<BOOL:${FERRY_WERROR}>:-Werror>
                               test_${name}.cu ${ARGN} $<TARGET_OBJECTS:ferry_test_support>
                               ${FERRY_CMOCKA_LINK_LIBRARIES} -o "${program}"
                       DEPENDS "${nvcc}" ${sources} ${headers} ferry ferry_test_support
                               $<TARGET_OBJECTS:ferry_test_support>
                       WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(nvcc_${name} ALL DEPENDS "${program}")
    ferry_run_on_each_space(test_nvcc_${name} "${program}")
endfunction()

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/test")
ferry_add_nvcc_test(language -rdc=true elsewhere.hip)
ferry_add_nvcc_test(intrinsics)
ferry_add_run(nvcc_driver toolchain "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_driver.py" "${nvcc}")
