# The Clang plug-in in plugin/, which makes GPU kernels faster. It is optional.
#
#   FERRY_PLUGIN_FILE     its name in the library folder, or empty
#   FERRY_PLUGIN_DIGEST   of its sources
#   FERRY_PLUGIN_SUMMARY  for the user

set(FERRY_PLUGIN_FILE "")
set(FERRY_PLUGIN_DIGEST none)

# Sets `command` to the C compiler as a C++ compiler for LLVM's headers, so that no project needs to
# enable another language. Sets `missing` if that does not work.
function(ferry_find_plugin_tools)
    get_filename_component(headers "${FERRY_LLVM_LIBDIR}/../include" ABSOLUTE)
    set(command "${CMAKE_C_COMPILER}" --driver-mode=g++ -std=c++17 -isystem "${headers}")
    set(source "${PROJECT_BINARY_DIR}/CMakeFiles/ferry/plugin.cpp")
    file(WRITE "${source}" "#include <llvm/Passes/PassPlugin.h>\n")
    execute_process(COMMAND ${command} -E "${source}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    set(missing "")
    if(failed)
        set(missing "the headers of LLVM or of C++ were not found; install llvm-19-dev and g++")
    endif()
    return(PROPAGATE command missing)
endfunction()

function(ferry_build_plugin)
    set(flags -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti -DNDEBUG -Wall -Wextra -Wpedantic
              $<$<BOOL:${FERRY_WERROR}>:-Werror>)
    set(folder "${PROJECT_BINARY_DIR}/plugin")
    file(MAKE_DIRECTORY "${folder}" "${PROJECT_BINARY_DIR}/lib")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugin/*.cpp")
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugin/*.h")
    set(objects "")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        list(APPEND objects "${folder}/${name}.o")
        # Optimising it would take longer than it ever runs.
        add_custom_command(OUTPUT "${folder}/${name}.o" DEPENDS "${source}" ${headers}
                           COMMAND ${command} -O0 ${flags} -c "${source}" -o "${folder}/${name}.o"
                           VERBATIM COMMAND_EXPAND_LISTS)
    endforeach()
    set(library "${PROJECT_BINARY_DIR}/lib/${FERRY_PLUGIN_FILE}")
    add_custom_command(OUTPUT "${library}" DEPENDS ${objects} VERBATIM
                       COMMAND ${command} -shared -s ${objects} -o "${library}")
    add_custom_target(ferry_plugin DEPENDS "${library}")
    install(FILES "${library}" TYPE LIB)

    set(digests "")
    foreach(source IN LISTS sources headers)
        file(SHA1 "${source}" digest)
        string(APPEND digests ${digest})
    endforeach()
    string(SHA1 FERRY_PLUGIN_DIGEST ${digests})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} ${headers})
    return(PROPAGATE FERRY_PLUGIN_DIGEST)
endfunction()

if(NOT FERRY_PLUGIN)
    set(missing "FERRY_PLUGIN is off")
elseif(NOT FERRY_HAS_OFFLOAD)
    set(missing "there is no GPU to build for")
else()
    ferry_find_plugin_tools()
    if(missing AND NOT FERRY_PLUGIN STREQUAL "AUTO")
        message(FATAL_ERROR "Ferry cannot build its Clang plug-in: ${missing}.")
    elseif(missing)
        message(WARNING "Some GPU loops will be slower without Ferry's Clang plug-in: ${missing}.")
    endif()
endif()
if(missing)
    set(FERRY_PLUGIN_SUMMARY "no: ${missing}")
else()
    set(FERRY_PLUGIN_SUMMARY yes)
    set(FERRY_PLUGIN_FILE ferry-plugin.so)
    ferry_build_plugin()
endif()
