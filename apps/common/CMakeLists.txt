find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
    message(FATAL_ERROR "Ferry's programs need zlib; install zlib1g-dev, or pass "
                        "-DFERRY_BUILD_APPS=OFF.")
endif()

add_library(ferry_app_common STATIC app.c json.c lines.c numbers.c options.c progress.c save.c)
target_include_directories(ferry_app_common PUBLIC .. "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(ferry_app_common PUBLIC ZLIB::ZLIB m)
