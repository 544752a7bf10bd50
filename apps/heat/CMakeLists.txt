# A program that links this also compiles one of the job_*.c files.
add_library(ferry_app_heat STATIC mesh.c solve.c)
target_link_libraries(ferry_app_heat PUBLIC Ferry::ferry ferry_app_common)
# Only some processors fuse a multiplication with an addition, and --exact needs all to round alike.
target_compile_options(ferry_app_heat PRIVATE -ffp-contract=off)

pkg_check_modules(FERRY_LIBPNG QUIET IMPORTED_TARGET GLOBAL libpng>=1.6)
if(NOT FERRY_LIBPNG_FOUND)
    message(STATUS "Ferry leaves out ferry-heat: libpng was not found; install libpng-dev")
    return()
endif()

ferry_add_app(ferry-heat main.c deck.c formats.c published.c)
target_link_libraries(ferry-heat PRIVATE ferry_app_heat PkgConfig::FERRY_LIBPNG)
if(TARGET Ferry::mpi)
    target_sources(ferry-heat PRIVATE job_mpi.c)
    target_link_libraries(ferry-heat PRIVATE Ferry::mpi)
else()
    target_sources(ferry-heat PRIVATE job_alone.c)
endif()
