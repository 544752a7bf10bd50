# Shared by Ferry's build and its installed package. Each flag is a piece of shell text.

# Makes whatever links `target` compile with the given flags where `condition` holds.
function(ferry_impl_compile_with target condition)
    list(TRANSFORM ARGN PREPEND SHELL:)
    target_compile_options(${target} INTERFACE "$<${condition}:${ARGN}>")
endfunction()

# Link options would not reach a program through a static library that links Ferry privately,
# unless its project sets policy CMP0099. Link items always do.
function(ferry_impl_link_with target condition)
    list(JOIN ARGN " " flags)
    string(REPLACE "," "$<COMMA>" flags "${flags}")
    target_link_libraries(${target} INTERFACE "$<${condition}:${flags}>")
endfunction()

# Gives each compiler that uses `target` the flags that suit it.
#
#   LIBRARIES             the folder of libferry
#   CLANG                 the major version of the Clang that built Ferry, if one did
#   COMPILE, LINK         the flags for that Clang
#   PLUGIN, LINKER        the plug-in's file and the linker's folder, within LIBRARIES
#   GCC, OTHER_CLANG      the flags for the host alone
function(ferry_impl_require_flags target)
    cmake_parse_arguments(arg "" "LIBRARIES;CLANG;PLUGIN;LINKER" "COMPILE;LINK;GCC;OTHER_CLANG" ${ARGN})
    if(arg_PLUGIN)
        list(APPEND arg_COMPILE "\"-fplugin=${arg_LIBRARIES}/${arg_PLUGIN}\"")
    endif()
    if(arg_COMPILE MATCHES -fopenmp-targets=)
        list(APPEND arg_COMPILE "\"-fpass-plugin=${arg_LIBRARIES}/${arg_PLUGIN}\""
             --include=ferry/impl/device_sources.h)
    endif()

    set(links_own 0)
    foreach(language C CXX)
        set(is_own 0)
        if(arg_CLANG)
            math(EXPR next "${arg_CLANG} + 1")
            set(version $<${language}_COMPILER_VERSION>)
            set(is_own "$<AND:$<${language}_COMPILER_ID:Clang>,$<VERSION_GREATER_EQUAL:${version},${arg_CLANG}>,$<VERSION_LESS:${version},${next}>>")
        endif()
        set(is_other "$<COMPILE_LANGUAGE:${language}>,$<NOT:${is_own}>")
        set(is_gcc $<${language}_COMPILER_ID:GNU>)
        ferry_impl_compile_with(${target} "$<AND:$<COMPILE_LANGUAGE:${language}>,${is_own}>" ${arg_COMPILE})
        ferry_impl_compile_with(${target} "$<AND:${is_other},${is_gcc}>" ${arg_GCC})
        ferry_impl_compile_with(${target} "$<AND:${is_other},$<NOT:${is_gcc}>>" ${arg_OTHER_CLANG})
        string(APPEND links_own ",$<AND:$<LINK_LANGUAGE:${language}>,${is_own}>")
    endforeach()

    set(other_link -fopenmp)
    if(arg_LINKER)
        list(APPEND other_link "-B\"${arg_LIBRARIES}/${arg_LINKER}\"")
    endif()
    ferry_impl_link_with(${target} "$<OR:${links_own}>" ${arg_LINK})
    ferry_impl_link_with(${target} "$<NOT:$<OR:${links_own}>>" ${other_link})
    target_link_libraries(${target} INTERFACE m)
endfunction()
