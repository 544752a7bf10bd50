pkg_check_modules(FERRY_MPFR QUIET IMPORTED_TARGET mpfr)
if(NOT FERRY_MPFR_FOUND)
    message(FATAL_ERROR "Ferry's tests need MPFR; install libmpfr-dev.")
endif()

set_source_files_properties(fast_math.c PROPERTIES
                            COMPILE_OPTIONS "-ffast-math;-Wno-nan-infinity-disabled")
ferry_add_test(test_sum.c SOURCES fast_math.c LIBRARIES PkgConfig::FERRY_MPFR)
