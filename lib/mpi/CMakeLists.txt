# The optional component Ferry::mpi.

if(NOT FERRY_MPI)
    return()
endif()
find_package(MPI 3.0 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND AND FERRY_MPI STREQUAL "AUTO")
    message(STATUS "Ferry leaves out MPI: none was found; install libopenmpi-dev")
    return()
elseif(NOT MPI_C_FOUND)
    message(FATAL_ERROR "No MPI was found; install libopenmpi-dev, or set MPI_C_COMPILER.")
endif()

ferry_add_component(mpi all_reduce.c halo.c job.c)
target_link_libraries(ferry_mpi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# MPIs differ in their ABI, so users get the very one that the component was built with.
target_include_directories(ferry_mpi SYSTEM PUBLIC ${MPI_C_INCLUDE_DIRS})
target_link_libraries(ferry_mpi PUBLIC ${MPI_C_LIBRARIES})
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE include_flags)
set_target_properties(ferry_mpi PROPERTIES FERRY_PKG_CONFIG_CFLAGS "${include_flags}"
                      FERRY_PKG_CONFIG_LIBS "${MPI_C_LIBRARIES}")
