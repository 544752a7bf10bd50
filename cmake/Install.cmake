# Installs the headers, the CMake package, the pkg-config files and the single header.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/ "${PROJECT_BINARY_DIR}/include/" TYPE INCLUDE)

file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Ferry")
get_property(FERRY_COMPONENTS GLOBAL PROPERTY FERRY_COMPONENTS)
configure_file(cmake/FerryConfig.cmake.in staging/FerryConfig.cmake @ONLY)
# Every release builds the sources of the earlier ones.
write_basic_package_version_file(staging/FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT FerryTargets NAMESPACE Ferry:: DESTINATION "${package_dir}")
install(FILES cmake/FerryFlags.cmake "${PROJECT_BINARY_DIR}/staging/FerryConfig.cmake"
              "${PROJECT_BINARY_DIR}/staging/FerryConfigVersion.cmake" DESTINATION "${package_dir}")

# Writes <name>.pc twice: to be installed, with paths relative to itself so that the installation
# can move; and in lib/pkgconfig, for using the build folder as it is.
function(ferry_add_pkg_config name description)
    cmake_parse_arguments(arg "" REQUIRES "CFLAGS;LIBS" ${ARGN})
    list(JOIN arg_CFLAGS " " cflags)
    list(JOIN arg_LIBS " " libs)

    set(includedir "\${libdir}/${to_headers}")
    configure_file(cmake/ferry.pc.in staging/${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/staging/${name}.pc"
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

    string(REPLACE " " "\\ " includedir "${PROJECT_SOURCE_DIR}/include")
    string(REPLACE " " "\\ " generated "${PROJECT_BINARY_DIR}/include")
    string(PREPEND cflags "-I${generated} ")
    configure_file(cmake/ferry.pc.in lib/pkgconfig/${name}.pc @ONLY)
endfunction()

set(library_flags "-L\${libdir}" "-Wl,-rpath,\${libdir}" -lferry -lm)
set(checks "")
if(FERRY_PLUGIN_FILE)
    set(checks "-fplugin=\${libdir}/${FERRY_PLUGIN_FILE}")
endif()
set(anchor "")
set(passes "")
if(FERRY_HAS_OFFLOAD)
    set(anchor "\${libdir}/ferry-anchor.o")
    set(passes "-fpass-plugin=\${libdir}/${FERRY_PLUGIN_FILE}" --include=ferry/impl/device_sources.h)
endif()
set(linker "")
if(FERRY_LINKER_FOLDER)
    set(linker "-B\${libdir}/${FERRY_LINKER_FOLDER}")
endif()
ferry_add_pkg_config(ferry "${PROJECT_DESCRIPTION}"
                     CFLAGS "-I\${includedir}/${FERRY_SHIMS}" ${FERRY_COMPILE_FLAGS} ${checks} ${passes}
                     LIBS ${anchor} ${library_flags} ${FERRY_LINK_FLAGS})
ferry_add_pkg_config(ferry-host-gcc "Ferry for gcc, with kernels on the host only"
                     CFLAGS ${FERRY_GCC_FLAGS} LIBS ${library_flags} ${FERRY_GCC_FLAGS} ${linker})
ferry_add_pkg_config(ferry-host-clang "Ferry for Clang, with kernels on the host only"
                     CFLAGS ${FERRY_CLANG_FLAGS} ${checks}
                     LIBS ${library_flags} ${FERRY_CLANG_FLAGS})
foreach(component IN LISTS FERRY_COMPONENTS)
    get_property(options TARGET ferry_${component} PROPERTY INTERFACE_COMPILE_OPTIONS)
    string(GENEX_STRIP "${options}" options)
    get_property(plain_options TARGET ferry_${component} PROPERTY FERRY_PKG_CONFIG_CFLAGS)
    list(APPEND options ${plain_options})
    get_property(libraries TARGET ferry_${component} PROPERTY FERRY_PKG_CONFIG_LIBS)
    ferry_add_pkg_config(ferry-${component} "Ferry's ${component} component" REQUIRES ferry
                         CFLAGS ${options} LIBS "-L\${libdir}" -lferry_${component} ${libraries})
endforeach()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND PROJECT_IS_TOP_LEVEL)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/* lib/*.h patterns/*.h)
    set(single_header "${PROJECT_BINARY_DIR}/single-header/ferry.h")
    add_custom_command(OUTPUT "${single_header}" VERBATIM
        COMMAND Python3::Interpreter "${PROJECT_SOURCE_DIR}/scripts/single-header" "${single_header}"
        DEPENDS scripts/single-header ${headers} ${FERRY_CORE_SOURCES})
    add_custom_target(ferry_single_header ALL DEPENDS "${single_header}")
    install(FILES "${single_header}" DESTINATION "${CMAKE_INSTALL_DATADIR}/ferry/single-header")
endif()
