# A stand-in for `ld`, with which g++ and gfortran can link kernels that Clang compiled; see ld.in.
#
#   FERRY_LINKER_FOLDER   its place within the library folder, or empty

set(FERRY_LINKER_FOLDER "")
if(NOT FERRY_LLVM_LIBDIR)
    return()
endif()
set(FERRY_LINKER_FOLDER ferry/linker)

# Sets `wrapper` and `offload_libraries` to the shell text that Clang's own link command has before
# the system's linker, and after the objects.
function(ferry_read_link_command)
    set(object "${PROJECT_BINARY_DIR}/CMakeFiles/ferry/input.o")
    file(WRITE "${object}" "")
    list(JOIN FERRY_LINK_FLAGS " " flags)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    execute_process(COMMAND "${CMAKE_C_COMPILER}" "-###" -O3 "${object}" ${flags} ERROR_VARIABLE command
                    COMMAND_ERROR_IS_FATAL ANY)
    if(NOT command MATCHES "\n ([^\n]*) \"--linker-path=[^\n]*/input\\.o\" ([^\n]*\"-lomptarget[^\"]*\")")
        message(FATAL_ERROR "Ferry does not recognise Clang's link command:\n${command}")
    endif()
    set(wrapper "${CMAKE_MATCH_1}" PARENT_SCOPE)
    set(offload_libraries "${CMAKE_MATCH_2} \"-L${FERRY_LLVM_LIBDIR}\"" PARENT_SCOPE)
endfunction()

block()
    set(wrapper "\"${FERRY_LLVM_LIBDIR}/../bin/clang-linker-wrapper\"")
    if(FERRY_HAS_OFFLOAD)
        ferry_read_link_command()
    endif()
    foreach(name ld ld.bfd ld.gold ld.lld ld.mold)
        set(script "${PROJECT_BINARY_DIR}/lib/${FERRY_LINKER_FOLDER}/${name}")
        configure_file(cmake/ld.in "${script}" @ONLY)
        install(PROGRAMS "${script}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/${FERRY_LINKER_FOLDER}")
    endforeach()
endblock()
