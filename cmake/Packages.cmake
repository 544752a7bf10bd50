# `cpack` in the build folder makes a Debian package and a tarball that can be unpacked anywhere.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_VENDOR Ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_PACKAGE_FILE_NAME "ferry-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "/\\\\.cache/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwloc-plugins, pkg-config")
if(FERRY_HAS_OFFLOAD)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
        "clang-${FERRY_CLANG}, clang-tools-${FERRY_CLANG}, ${FERRY_OFFLOAD_PACKAGES}, lld-${FERRY_CLANG}")
    # ferry-nvcc runs on these.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3, pkg-config, libstdc++-dev")
endif()

include(CPack)
