# The Clang plug-in in plugin/, which checks loop bodies and rewrites GPU kernels. GPU code requires
# it. A host-only build has it if the compiler is Clang 19 or 22, with its headers.
#
#   FERRY_PLUGIN_FILE     its name in the library folder, or empty
#   FERRY_PLUGIN_DIGEST   of the sources that decide a kernel's code
#   FERRY_PLUGIN_SUMMARY  for the user

include(${CMAKE_CURRENT_LIST_DIR}/DeviceLibrary.cmake)

set(FERRY_PLUGIN_FILE "")
set(FERRY_PLUGIN_DIGEST none)
# CMake reads this from the environment only in projects that enable C++.
set(CMAKE_CXX_COMPILER_LAUNCHER "$ENV{CMAKE_CXX_COMPILER_LAUNCHER}" CACHE STRING
    "A program such as ccache that runs the compiler of Ferry's plug-in")

# Sets `command` to the C compiler as a C++ compiler for LLVM's headers, so that no project needs to
# enable another language. Sets `missing` if that does not work.
function(ferry_find_plugin_tools)
    get_filename_component(headers "${FERRY_LLVM_LIBDIR}/../include" ABSOLUTE)
    set(command "${CMAKE_C_COMPILER}" --driver-mode=g++ -std=c++17 -isystem "${headers}")
    set(source "${PROJECT_BINARY_DIR}/CMakeFiles/ferry/plugin.cpp")
    file(WRITE "${source}" "#include <llvm/Passes/PassBuilder.h>\n#include <clang/AST/ASTConsumer.h>\n")
    execute_process(COMMAND ${command} -E "${source}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    set(missing "")
    if(failed)
        string(CONCAT missing "the headers of Clang, LLVM or C++ were not found; "
                              "install libclang-${FERRY_CLANG}-dev, llvm-${FERRY_CLANG}-dev and g++")
    endif()
    return(PROPAGATE command missing)
endfunction()

# Compiles `source` with the options that follow it, and again when a file that it reads changes.
function(ferry_compile_for_plugin output source)
    cmake_parse_arguments(arg "" PRECOMPILED "" ${ARGN})
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    # The checks follow every path of a body, and run ten times faster when they are optimised.
    # Optimising the passes would take longer than they ever run.
    set(level -O0)
    if(source MATCHES "/plugin/(checks|cuda)/[^/]*$")
        set(level -O1)
    endif()
    set(flags ${level} -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti -DNDEBUG -Wall -Wextra
              -Wpedantic $<$<BOOL:${FERRY_WERROR}>:-Werror> ${arg_UNPARSED_ARGUMENTS})
    # A precompiled header names the files that it was made from, so a cache must not supply one.
    set(launcher "")
    if(arg_PRECOMPILED)
        set(launcher ${CMAKE_CXX_COMPILER_LAUNCHER})
        # As a relative path, it lets ccache serve several build folders.
        cmake_path(RELATIVE_PATH arg_PRECOMPILED BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                   OUTPUT_VARIABLE header)
        list(APPEND flags -include-pch "${header}")
    endif()
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" ${arg_PRECOMPILED} DEPFILE "${output}.d"
                       COMMAND ${launcher} ${command} ${flags}
                               -MMD -MF "${output}.d" -c "${source}" -o "${output}"
                       VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

function(ferry_build_plugin)
    set(from "${PROJECT_SOURCE_DIR}/plugin")
    set(to "${PROJECT_BINARY_DIR}/plugin")
    foreach(header precompiled checks/precompiled)
        ferry_compile_for_plugin("${to}/${header}.pch" "${from}/${header}.h"
                                 -x c++-header -fpch-instantiate-templates -Xclang -fno-pch-timestamp)
    endforeach()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${from}" "${from}/*.cpp")
    set(objects "${to}/device/library.o")
    ferry_build_device_library(${objects})
    foreach(source IN LISTS sources)
        set(folder "")
        if(source MATCHES "^(checks|cuda)/") # The front end.
            set(folder checks/)
        endif()
        ferry_compile_for_plugin("${to}/${source}.o" "${from}/${source}"
                                 PRECOMPILED "${to}/${folder}precompiled.pch")
        list(APPEND objects "${to}/${source}.o")
    endforeach()
    set(library "${PROJECT_BINARY_DIR}/lib/${FERRY_PLUGIN_FILE}")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
    add_custom_command(OUTPUT "${library}" DEPENDS ${objects} VERBATIM
                       COMMAND ${command} -shared -s ${objects} -o "${library}")
    add_custom_target(ferry_plugin DEPENDS "${library}")
    install(FILES "${library}" TYPE LIB)

    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${from}" "${from}/*.cpp" "${from}/*.h"
         "${from}/*.c" "${from}/*.inc")
    list(FILTER files EXCLUDE REGEX "^(checks|cuda)/")
    set(digests "")
    foreach(name IN LISTS files)
        file(SHA1 "${from}/${name}" digest)
        string(APPEND digests ${digest})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${from}/${name}")
    endforeach()
    string(SHA1 FERRY_PLUGIN_DIGEST ${digests})
    return(PROPAGATE FERRY_PLUGIN_DIGEST)
endfunction()

if(NOT FERRY_LLVM_LIBDIR)
    set(missing "it needs Clang 19 or 22, so loop bodies are not checked")
else()
    ferry_find_plugin_tools()
    if(missing AND FERRY_HAS_OFFLOAD)
        message(FATAL_ERROR "Ferry cannot build its Clang plug-in, which GPU code needs: ${missing}.")
    elseif(missing)
        message(WARNING "Without Ferry's Clang plug-in, loop bodies are not checked: ${missing}.")
    endif()
endif()
if(missing)
    set(FERRY_PLUGIN_SUMMARY "no: ${missing}")
else()
    set(FERRY_PLUGIN_SUMMARY yes)
    set(FERRY_PLUGIN_FILE ferry-plugin.so)
    ferry_build_plugin()
endif()
