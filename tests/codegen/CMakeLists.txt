ferry_add_test(test_math.c)
ferry_add_test(test_complex.c)
ferry_add_test(test_division.c)

add_library(codegen_exact OBJECT exact.c)
target_link_libraries(codegen_exact PRIVATE ferry_test_support Ferry::ferry)

foreach(part 1 2)
    add_library(codegen_twice${part} OBJECT twice.c)
    target_link_libraries(codegen_twice${part} PRIVATE ferry_test_support Ferry::ferry)
    target_compile_definitions(codegen_twice${part} PRIVATE PART=${part})
endforeach()

# add_at_each_level(<name> <source> <argument of ferry_add_test>...): test_codegen_<name>_O0 and _O2.
function(add_at_each_level name source)
    foreach(level O0 O2)
        set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/test_${name}_${level}.c")
        file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"codegen/${source}\"\n")
        ferry_add_test("${wrapper}" ${ARGN})
        target_compile_options(test_codegen_${name}_${level} PRIVATE -${level} -ffp-contract=off)
    endforeach()
endfunction()

add_at_each_level(library test_library.c LIBRARIES codegen_exact)
add_at_each_level(repairs test_repairs.c LIBRARIES codegen_exact)
add_at_each_level(captures test_captures.c LIBRARIES codegen_twice1 codegen_twice2)

set(FERRY_RANDOM_SEEDS 1 CACHE STRING "A list of seeds, each for two tests of random loop bodies")
set(FERRY_RANDOM_BODIES 100 CACHE STRING "The number of random loop bodies for each seed")
mark_as_advanced(FERRY_RANDOM_SEEDS FERRY_RANDOM_BODIES)
foreach(seed IN LISTS FERRY_RANDOM_SEEDS)
    set(bodies "${CMAKE_CURRENT_BINARY_DIR}/bodies_${seed}.h")
    set(generator "${CMAKE_CURRENT_SOURCE_DIR}/generate.py")
    add_custom_command(OUTPUT "${bodies}" DEPENDS "${generator}" VERBATIM
                       COMMAND "${Python3_EXECUTABLE}" "${generator}" ${seed} ${FERRY_RANDOM_BODIES}
                               "${bodies}")
    set(reference codegen_reference${seed})
    add_library(${reference} OBJECT random_reference.c "${bodies}")
    target_include_directories(${reference} PRIVATE ..)
    target_compile_definitions(${reference} PUBLIC "BODIES=\"${bodies}\"")
    target_compile_options(${reference} PRIVATE -O0 -ffp-contract=off)
    add_at_each_level(random${seed} test_random.c LIBRARIES ${reference} DEPENDS ${reference})
endforeach()
