ferry_add_test(test_structs.c ONCE)

if(NOT FERRY_TEST_TOOLCHAIN OR NOT FERRY_LLVM_LIBDIR)
    return()
endif()
set(here "${CMAKE_CURRENT_SOURCE_DIR}")

get_property(components GLOBAL PROPERTY FERRY_COMPONENTS)
list(TRANSFORM components REPLACE ".+" "$<TARGET_FILE:ferry_\\0>")
ferry_add_run(api_exports toolchain "${here}/exports" $<TARGET_FILE:ferry> ${components})
ferry_add_run(api_names toolchain "${Python3_EXECUTABLE}" "${here}/names.py")
ferry_add_run(api_layouts toolchain "${Python3_EXECUTABLE}" "${here}/layouts.py")
ferry_add_run(api_stamp toolchain "${here}/stamp" "${PROJECT_BINARY_DIR}")

# The library does not build until a changed layout has a new stamp.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/*.h")
add_custom_command(OUTPUT layouts_checked DEPENDS ${headers} layouts.txt VERBATIM
    COMMAND "${Python3_EXECUTABLE}" "${here}/layouts.py" --ignore-new
    COMMAND "${CMAKE_COMMAND}" -E touch layouts_checked COMMENT "Checking the shared layouts")
add_custom_target(ferry_layouts DEPENDS layouts_checked)
add_dependencies(ferry ferry_layouts)
