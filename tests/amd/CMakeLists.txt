# AMD's kernels without its hardware: the real libomptarget, over a stand-in for ROCm's runtime.
if(NOT FERRY_AMD_TARGETS)
    return()
endif()
find_path(FERRY_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h
          HINTS "${FERRY_ROCM_PATH}/include" "${FERRY_ROCM_BITCODE}/../../include"
          DOC "ROCm's headers, for the tests' stand-in")
set(archs ${FERRY_AMD_TARGETS})
list(FILTER archs INCLUDE REGEX "^gfx(90a|942|950|1100|1201)$") # The stand-in's models.
if(NOT FERRY_HSA_INCLUDE_DIR OR NOT archs)
    message(STATUS "The stand-in for ROCm is left out: it needs FERRY_HSA_INCLUDE_DIR, and a GPU that it knows")
    return()
endif()

# Only these tests put this folder on LD_LIBRARY_PATH.
set(home "${PROJECT_BINARY_DIR}/test/amd")
file(GLOB sources CONFIGURE_DEPENDS hsa/*.c)
add_library(amd_stand_in SHARED ${sources} declarations.c)
target_include_directories(amd_stand_in SYSTEM PRIVATE "${FERRY_HSA_INCLUDE_DIR}")
target_include_directories(amd_stand_in PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(amd_stand_in PRIVATE -Wno-unused-parameter)
set_target_properties(amd_stand_in PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${home}")

foreach(level O0 O2)
    add_executable(amd_client_${level} client.c)
    target_link_libraries(amd_client_${level} PRIVATE Ferry::ferry)
    target_compile_options(amd_client_${level} PRIVATE -${level})
    add_dependencies(amd_client_${level} amd_stand_in)
    set_target_properties(amd_client_${level} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${home}"
                          OUTPUT_NAME client_${level})
endforeach()

set(python "${Python3_EXECUTABLE}" -B)
ferry_add_run(amd_stand_in toolchain ${python} "${CMAKE_CURRENT_SOURCE_DIR}/test_stand_in.py"
              "${PROJECT_BINARY_DIR}" ${FERRY_CLANG} $<IF:$<BOOL:${FERRY_USES_IR}>,ir,native> ${archs})
foreach(arch IN LISTS archs)
    ferry_add_run(amd_suite_${arch} toolchain ${python} "${CMAKE_CURRENT_SOURCE_DIR}/load_suite.py"
                  "${PROJECT_BINARY_DIR}" ${arch})
    set_tests_properties(amd_suite_${arch} PROPERTIES TIMEOUT 1500)
endforeach()
