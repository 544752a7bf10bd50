ferry_add_test(test_math.c)
ferry_add_test(test_complex.c)

add_library(codegen_exact OBJECT exact.c)
target_link_libraries(codegen_exact PRIVATE ferry_test_support Ferry::ferry)

foreach(part 1 2)
    add_library(codegen_twice${part} OBJECT twice.c)
    target_link_libraries(codegen_twice${part} PRIVATE ferry_test_support Ferry::ferry)
    target_compile_definitions(codegen_twice${part} PRIVATE PART=${part})
endforeach()

# add_at_each_level(<name> <source> <library>...): the tests test_codegen_<name>_O0 and _O2.
function(add_at_each_level name source)
    foreach(level O0 O2)
        set(folder "${CMAKE_CURRENT_BINARY_DIR}")
        file(CONFIGURE OUTPUT "${folder}/test_${name}_${level}.c" CONTENT "#include \"${source}\"\n")
        ferry_add_test("${folder}/test_${name}_${level}.c" LIBRARIES ${ARGN})
        target_compile_options(test_codegen_${name}_${level} PRIVATE -${level})
    endforeach()
endfunction()

add_at_each_level(library codegen/test_library.c codegen_exact)
add_at_each_level(repairs codegen/test_repairs.c codegen_exact)
add_at_each_level(captures codegen/test_captures.c codegen_twice1 codegen_twice2)
