if(NOT TARGET Ferry::mpi)
    return()
endif()

# Each program starts itself again under mpirun, so scripts/run-suite can run it like any other.
foreach(name all_reduce halo)
    ferry_add_test(test_${name}.c SOURCES ranks.c LIBRARIES Ferry::mpi)
endforeach()

if(FERRY_TEST_TOOLCHAIN)
    get_property(mpi_flags TARGET ferry_mpi PROPERTY FERRY_PKG_CONFIG_CFLAGS)
    ferry_add_run(compile_fail_mpi toolchain "${Python3_EXECUTABLE}"
                  "${PROJECT_SOURCE_DIR}/tests/compile_fail/check.py"
                  "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.c" "${CMAKE_C_COMPILER}" -std=c11 -fopenmp
                  "-I${PROJECT_SOURCE_DIR}/include" ${mpi_flags})
endif()
