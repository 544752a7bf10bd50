# Compiles plugin/device/ to bitcode for each kind of device, and embeds that in one object of the
# plug-in. It needs no vendor's tools: their libraries are linked when a kernel is compiled.
function(ferry_build_device_library object)
    cmake_path(GET object PARENT_PATH to)
    file(MAKE_DIRECTORY "${to}")
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugin/device/*.c")
    file(GLOB headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugin/device/*.h"
         "${PROJECT_SOURCE_DIR}/plugin/device/*.inc")
    string(COMPARE EQUAL "${CMAKE_SYSTEM_PROCESSOR}" x86_64 host_is_x86)
    set(flags -std=c11 -O2 -fPIC -ffreestanding -nostdlibinc -nogpulib -fno-math-errno
              -ffp-contract=off -fno-stack-protector -fno-slp-vectorize -DHOST_IS_X86=${host_is_x86}
              -Wall -Wextra -Wno-unused-command-line-argument $<$<BOOL:${FERRY_WERROR}>:-Werror>)
    set(includes "")
    foreach(source IN LISTS sources)
        string(APPEND includes "#include \"${source}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT "${to}/library.c" CONTENT "${includes}")

    set(assembly ".section .note.GNU-stack,\"\",%progbits\n.section .rodata\n")
    set(bitcode "")
    foreach(triple nvptx64-nvidia-cuda amdgcn-amd-amdhsa x86_64-pc-linux-gnu)
        string(REGEX MATCH "^[^-]+" kind ${triple})
        list(APPEND bitcode "${to}/${kind}.bc")
        # Naming an architecture keeps Clang from looking for a GPU. The plug-in removes it.
        set(architecture $<$<STREQUAL:${kind},nvptx64>:-march=sm_70>)
        add_custom_command(OUTPUT "${to}/${kind}.bc" DEPENDS "${to}/library.c" ${sources} ${headers}
                           COMMAND "${CMAKE_C_COMPILER}" --target=${triple} ${architecture} ${flags}
                                   -emit-llvm -c "${to}/library.c" -o "${to}/${kind}.bc"
                           VERBATIM COMMAND_EXPAND_LISTS)
        set(begin ferry_${kind}_begin)
        set(end ferry_${kind}_end)
        string(APPEND assembly ".globl ${begin}, ${end}\n.hidden ${begin}, ${end}\n.balign 8\n"
                               "${begin}: .incbin \"${to}/${kind}.bc\"\n${end}:\n")
    endforeach()
    file(CONFIGURE OUTPUT "${to}/library.s" CONTENT "${assembly}")
    add_custom_command(OUTPUT "${object}" DEPENDS "${to}/library.s" ${bitcode} VERBATIM
                       COMMAND "${CMAKE_C_COMPILER}" -c "${to}/library.s" -o "${object}")
endfunction()
