# Mistakes that must stop the compiler with a readable message. check.py gives the files' form.
if(NOT FERRY_TEST_TOOLCHAIN)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    ferry_add_run(compile_fail_${name} toolchain
                  "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/check.py" "${source}"
                  "${CMAKE_C_COMPILER}" -std=c11 -fopenmp "-I${PROJECT_SOURCE_DIR}/include")
endforeach()
