# Helpers that the project's own libraries and programs are declared with.

include(GNUInstallDirs)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON) # Linking GPU code is slow.

add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
if(FERRY_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
endif()

if(FERRY_SANITIZE_THREADS)
    include(${CMAKE_CURRENT_LIST_DIR}/ThreadSanitizer.cmake)
elseif(FERRY_SANITIZE)
    include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
endif()

# ferry_add_folders(<parent> [FIRST <folder>]): adds each folder that has a CMakeLists.txt.
function(ferry_add_folders parent)
    cmake_parse_arguments(arg "" FIRST "" ${ARGN})
    file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
         "${parent}/*/CMakeLists.txt")
    if("${parent}/${arg_FIRST}/CMakeLists.txt" IN_LIST scripts)
        list(PREPEND scripts "${parent}/${arg_FIRST}/CMakeLists.txt")
        list(REMOVE_DUPLICATES scripts)
    endif()
    foreach(script IN LISTS scripts)
        cmake_path(GET script PARENT_PATH folder)
        add_subdirectory("${folder}")
    endforeach()
endfunction()

# ferry_add_app(<name> <source>...): the installed program bin/<name>. It links Ferry, and
# ferry_app_common if apps/common defines it, and includes from apps/.
function(ferry_add_app name)
    add_executable(${name} ${ARGN})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/apps")
    target_link_libraries(${name} PRIVATE Ferry::ferry $<TARGET_NAME_IF_EXISTS:ferry_app_common>)
    file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
    install(TARGETS ${name})
endfunction()

# ferry_add_component(<name> <source>...): the optional library libferry_<name>, which users link
# as Ferry::<name>. Its sources may include private headers, and call what libferry exports.
function(ferry_add_component name)
    add_library(ferry_${name} SHARED ${ARGN})
    add_library(Ferry::${name} ALIAS ferry_${name})
    target_include_directories(ferry_${name} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
    target_link_libraries(ferry_${name} PUBLIC Ferry::ferry)
    ferry_install_library(ferry_${name} ${name})
    set_property(GLOBAL APPEND PROPERTY FERRY_COMPONENTS ${name})
endfunction()

function(ferry_install_library target export_name)
    # The library's threads and exit handlers outlive a dlclose, with or without offload.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    if(NOT EXISTS "${exports}")
        set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
    endif()
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${exports}")
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name} INSTALL_RPATH "$ORIGIN"
                          VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    install(TARGETS ${target} EXPORT FerryTargets)
endfunction()
