# Every setting that a user may pass with -D. docs/building.md describes them.

# Declares a setting that is ON, OFF or AUTO.
function(ferry_auto_option name description)
    set(${name} AUTO CACHE STRING "${description}")
    set_property(CACHE ${name} PROPERTY STRINGS AUTO ON OFF)
    string(TOUPPER "${${name}}" value)
    if(NOT value MATCHES "^(AUTO|ON|OFF|YES|NO|TRUE|FALSE|1|0)$")
        message(FATAL_ERROR "${name} is '${${name}}'; set it to AUTO, ON or OFF.")
    endif()
    set(${name} ${value} PARENT_SCOPE)
endfunction()

ferry_auto_option(FERRY_NVIDIA "Build for NVIDIA GPUs")
ferry_auto_option(FERRY_AMD "Build for AMD GPUs")
ferry_auto_option(FERRY_PORTABLE_IR "Store GPU code as IR, which is compiled at start-up")
option(FERRY_EMULATED "Build the emulated GPU, for testing" OFF)
set(FERRY_NVIDIA_ARCHS "" CACHE STRING "NVIDIA architectures, such as sm_80;sm_90")
set(FERRY_AMD_ARCHS "" CACHE STRING "AMD architectures, such as gfx90a;gfx1100")
set(FERRY_CUDA_PATH "" CACHE PATH "The CUDA toolkit: the folder that holds bin/ptxas")
set(FERRY_ROCM_PATH "" CACHE PATH "ROCm, or any folder that holds its device libraries")

option(FERRY_BUILD_APPS "Build the mini-apps and tools" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_BUILD_TESTS "Build the tests and examples" OFF)
option(FERRY_BUILD_PYTHON "Build the Python package" OFF)
option(FERRY_WERROR "Treat warnings in Ferry's own code as errors" OFF)
option(FERRY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
    endif()
endif()
