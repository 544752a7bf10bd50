# Tells the library how to compile modules at run time: as its users' code is compiled, except that
# it chooses the offload targets itself.

# Sets `out` to the words of the shell text in the other arguments, as C strings with commas.
function(ferry_as_c_strings out)
    list(JOIN ARGN " " text)
    separate_arguments(words UNIX_COMMAND "${text}")
    list(TRANSFORM words REPLACE "^(.+)$" "\"\\1\", ")
    list(JOIN words "" strings)
    set(${out} "${strings}" PARENT_SCOPE)
endfunction()

block()
    set(flags ${FERRY_CLANG_FLAGS})
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        set(flags ${FERRY_GCC_FLAGS})
    endif()
    ferry_as_c_strings(host_flags ${flags})

    set(flags ${FERRY_COMPILE_FLAGS} ${FERRY_LINK_FLAGS})
    list(REMOVE_DUPLICATES flags)
    list(FILTER flags EXCLUDE REGEX "^-fopenmp-targets=|--offload-arch=|-path=|^-Wl,-rpath,")
    ferry_as_c_strings(device_flags ${flags})

    file(RELATIVE_PATH installed_headers "${CMAKE_INSTALL_FULL_LIBDIR}"
         "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    file(RELATIVE_PATH source_headers "${PROJECT_BINARY_DIR}/lib" "${PROJECT_SOURCE_DIR}/include")
    configure_file(cmake/module_settings.h.in private/module_settings.h @ONLY)
endblock()

target_include_directories(ferry_objects PRIVATE "${PROJECT_BINARY_DIR}/private")
