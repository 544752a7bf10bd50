# Chooses a compiler that builds Ferry's GPU code, unless the user named another.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR
   AND NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC} AND NOT CMAKE_TOOLCHAIN_FILE)
    find_program(ferry_clang NAMES clang-19 clang-22 NO_CACHE)
    if(ferry_clang)
        set(CMAKE_C_COMPILER "${ferry_clang}" CACHE FILEPATH "C compiler")
    endif()
endif()
