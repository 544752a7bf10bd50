# Builds each example as a test. README.md says what they promise.

# add_example(<name> <folder under test/> <source>...). scripts/run-suite runs those in test/ itself.
function(add_example name folder)
    add_executable(example_${name} ${ARGN})
    target_link_libraries(example_${name} PRIVATE Ferry::ferry)
    set_target_properties(example_${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/${folder}")
endfunction()

# add_tested_example(<name> <source>...)
function(add_tested_example name)
    add_example(${name} . ${ARGN})
    ferry_run_on_each_space(example_${name} example_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(REMOVE_ITEM sources migration.c module.c mpi.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_tested_example(${name} ${source})
endforeach()

add_library(tutorial_frame OBJECT tutorial/main.c tutorial/serial.c)
target_link_libraries(tutorial_frame PRIVATE Ferry::ferry)
foreach(step 1 2 3 4 4_async)
    add_tested_example(tutorial_step${step} tutorial/step${step}.c $<TARGET_OBJECTS:tutorial_frame>)
endforeach()

if(TARGET Ferry::migrate)
    add_tested_example(migration migration.c)
    target_link_libraries(example_migration PRIVATE Ferry::migrate)

    add_library(cloth_frame OBJECT cloth/main.c cloth/serial.c)
    target_link_libraries(cloth_frame PRIVATE Ferry::migrate)
    foreach(stage RANGE 1 4)
        add_tested_example(cloth_stage${stage} cloth/stage${stage}.c $<TARGET_OBJECTS:cloth_frame>)
        target_link_libraries(example_cloth_stage${stage} PRIVATE Ferry::migrate)
    endforeach()
endif()

if(TARGET Ferry::mpi)
    add_example(mpi launched mpi.c)
    target_link_libraries(example_mpi PRIVATE Ferry::mpi)
    set(launcher "${PROJECT_BINARY_DIR}/test/example_mpi")
    configure_file("${PROJECT_SOURCE_DIR}/tests/mpi/launch-example.in" "${launcher}" @ONLY)
    ferry_run_on_each_space(example_mpi "${launcher}")
endif()

# It calls the compiler, which a machine that only runs the suite need not have.
if(FERRY_TEST_TOOLCHAIN)
    add_example(module compiling module.c)
    list(APPEND FERRY_TEST_ENVIRONMENT "FERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
    ferry_run_on_each_space(example_module example_module)
endif()

# fortran/ is a project of its own, which tests/consumers builds.
if(FERRY_NVCC)
    file(REAL_PATH "${FERRY_NVCC}/../.." toolkit)
    foreach(name cublas cufft)
        find_library(FERRY_${name}_LIBRARY ${name} HINTS "${toolkit}" PATH_SUFFIXES lib64 lib)
        if(FERRY_${name}_LIBRARY)
            add_example(${name} . cuda_libraries/${name}.c)
            target_include_directories(example_${name} SYSTEM PRIVATE "${toolkit}/include")
            target_link_libraries(example_${name} PRIVATE "${FERRY_${name}_LIBRARY}" "${FERRY_CUDART}"
                                  Threads::Threads ${CMAKE_DL_LIBS} rt)
        endif()
    endforeach()
endif()
