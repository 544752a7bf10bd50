ferry_add_test(test_team_sum.c)
ferry_add_test(test_schedule.c)

# ferry_add_mutant(<name> <header> <pattern> <replacement> <space>): test_team_sum.c, built against a
# copy of a header with a planted fault, must fail on that space.
function(ferry_add_mutant name header pattern replacement space)
    set(original "${PROJECT_SOURCE_DIR}/include/${header}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")
    file(READ "${original}" text)
    string(REGEX REPLACE "${pattern}" "${replacement}" mutated "${text}")
    if(mutated STREQUAL text)
        message(FATAL_ERROR "The fault '${name}' no longer applies to ${header}; update its pattern.")
    endif()
    file(GENERATE OUTPUT "${name}/${header}" CONTENT "${mutated}")

    add_executable(mutant_${name} test_team_sum.c)
    target_include_directories(mutant_${name} BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    target_link_libraries(mutant_${name} PRIVATE ferry_test_support Ferry::ferry)
    set_target_properties(mutant_${name} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    ferry_add_run(mutant_${name}.${space} ${space} mutant_${name})
    set_tests_properties(mutant_${name}.${space} PROPERTIES
                         PASS_REGULAR_EXPRESSION "FAILED  . every_thread_gets_the_sum_of_ones")
endfunction()

if(FERRY_EMULATED AND NOT FERRY_SANITIZE)
    ferry_add_mutant(removed_barrier ferry/impl/collectives.h
                     "ferry_impl_sync_block\\(\\);(\n +if \\(take < 0\\))" "\\1" emulated32)
    ferry_add_mutant(hard_coded_32 ferry/impl/collectives.h
                     "const int width = ferry_impl_warp_width\\(\\)" "const int width = 32" emulated64)
endif()
