# A project of its own: CC=clang-19 cmake -B build -DCMAKE_PREFIX_PATH=<where Ferry is installed>
cmake_minimum_required(VERSION 3.18)
project(Relax C Fortran)

find_package(Ferry 2.0 REQUIRED)
add_library(kernels STATIC kernels.c)
target_link_libraries(kernels PRIVATE Ferry::ferry)
add_executable(relax main.f90 ${Ferry_FORTRAN_MODULE})
target_link_libraries(relax PRIVATE kernels)
