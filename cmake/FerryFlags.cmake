# Shared by Ferry's build and its installed package.

# Makes whatever links `target` compile and link with these flags, each a piece of shell text.
function(ferry_impl_require_flags target compile_flags link_flags)
    list(TRANSFORM compile_flags PREPEND SHELL:)
    target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:C>:${compile_flags}>")
    # Link options would not reach a program through a static library that links Ferry privately,
    # unless its project sets policy CMP0099. Link items always do.
    list(JOIN link_flags " " link_flags)
    target_link_libraries(${target} INTERFACE "${link_flags}" m)
endfunction()

# Makes whatever links `target` load the plug-in: its checks, and for GPU code its passes.
function(ferry_impl_require_plugin target path offloads)
    target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:C>:-fplugin=${path}>")
    if(offloads)
        target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:C>:-fpass-plugin=${path}>")
    endif()
endfunction()
