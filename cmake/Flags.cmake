# The flags of any code that holds kernels: Ferry's own, and through the CMake package and
# pkg-config, its users'. Each list item is shell text: one option, with its argument if it has one.
#
#   FERRY_COMPILE_FLAGS, FERRY_LINK_FLAGS   for the compiler that built Ferry
#   FERRY_GCC_FLAGS, FERRY_CLANG_FLAGS      for compiling and linking without offload
#   FERRY_HAS_OFFLOAD                       whether the build has an offload target

# A folder within the headers that must be on the include path too.
set(FERRY_SHIMS ferry/impl/shims)

# Where gcc has GPU back ends installed, it would build every kernel for them too.
set(FERRY_GCC_FLAGS -fopenmp -foffload=disable)

# Clang warns about every `omp simd` loop that it leaves scalar.
# The plug-in takes the names in its messages from the compiler's intermediate code.
set(FERRY_CLANG_FLAGS -fopenmp -Wno-pass-failed -fno-discard-value-names)
if(FERRY_CLANG GREATER 19) # With -Wpedantic, it warns about each __COUNTER__ in Ferry's macros.
    list(APPEND FERRY_CLANG_FLAGS -Wno-c2y-extensions)
endif()

set(triples "")
set(offload_flags "")
foreach(vendor NVIDIA AMD)
    set(triple amdgcn-amd-amdhsa)
    if(vendor STREQUAL "NVIDIA")
        set(triple nvptx64-nvidia-cuda)
    endif()
    if(FERRY_${vendor}_TARGETS)
        list(JOIN FERRY_${vendor}_TARGETS "," archs)
        list(APPEND triples ${triple})
        string(REPLACE " " "\\ " tools "${FERRY_${vendor}_FLAGS}")
        set(for_vendor -Xopenmp-target=${triple})
        if(FERRY_CLANG GREATER 19) # It obeys that option, but calls it unused.
            string(REGEX REPLACE "-.*" "" for_vendor ${triple})
            string(PREPEND for_vendor -Xarch_)
        endif()
        list(APPEND offload_flags "${for_vendor} --offload-arch=${archs}" ${tools})
    endif()
endforeach()
if(FERRY_EMULATED)
    list(APPEND triples x86_64-pc-linux-gnu)
    # ccache would move a -D away from the option before it.
    list(APPEND offload_flags "-Xopenmp-target=x86_64-pc-linux-gnu --define-macro=FERRY_IMPL_EMULATED_PASS")
endif()
list(REMOVE_DUPLICATES offload_flags)

set(FERRY_COMPILE_FLAGS ${FERRY_CLANG_FLAGS})
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(FERRY_COMPILE_FLAGS ${FERRY_GCC_FLAGS})
endif()
set(FERRY_LINK_FLAGS ${FERRY_COMPILE_FLAGS})
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    # A host loop is vectorised under a test of each view's stride. The default allows 16 tests.
    # A plain -mllvm would draw a warning from a command that also links.
    list(APPEND FERRY_COMPILE_FLAGS "-Xclang=-mllvm -Xclang=-vectorize-scev-check-threshold=64")
endif()
if(FERRY_LLVM_LIBDIR)
    list(APPEND FERRY_LINK_FLAGS "-Wl,-rpath,${FERRY_LLVM_LIBDIR}")
endif()

set(FERRY_HAS_OFFLOAD OFF)
if(triples)
    set(FERRY_HAS_OFFLOAD ON)
    list(JOIN triples "," triples)
    list(PREPEND offload_flags -fopenmp-targets=${triples})
    list(APPEND FERRY_COMPILE_FLAGS ${offload_flags} -fopenmp-extensions -fopenmp-cuda-mode)
    # libomptarget cannot register a shared library's kernels again after dlclose.
    list(APPEND FERRY_LINK_FLAGS ${offload_flags} ${FERRY_RUNTIME_FLAGS} -Wl,-z,nodelete)
endif()
if(FERRY_AMD_TARGETS AND FERRY_CLANG GREATER 19)
    list(APPEND FERRY_COMPILE_FLAGS -fatomic-ignore-denormal-mode) # Hardware floating-point atomics.
elseif(FERRY_AMD_TARGETS)
    # Hardware floating-point atomics. Clang 19's driver drops the option for OpenMP.
    list(APPEND FERRY_COMPILE_FLAGS "-Xclang -munsafe-fp-atomics")
    # Clang 19's AMD back end crashes when it links below -O2. Unlike -O2, this option of the
    # offload linker leaves the user's own level alone when one command compiles and links.
    list(APPEND FERRY_LINK_FLAGS -Wl,--opt-level=O3)
endif()
