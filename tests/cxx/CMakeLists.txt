# What only C++ can say, and then the core's own tests, compiled as C++.
add_library(cxx_library OBJECT library.c)
target_link_libraries(cxx_library PRIVATE Ferry::ferry)
ferry_add_test(test_language.cpp AS_CXX LIBRARIES cxx_library)

if(NOT FERRY_TEST_VARIANTS)
    return()
endif()
ferry_add_test(../parallel/test_for.c AS_CXX SOURCES ../parallel/elsewhere.c)
foreach(name parallel/test_reduce parallel/test_scan teams/test_teams view/test_lifetime
             view/test_pairs view/test_subviews async/test_blocks pipeline/test_stages
             scatter/test_add)
    ferry_add_test(../${name}.c AS_CXX)
endforeach()
foreach(name select sort)
    ferry_add_test(../algorithms/test_${name}.c AS_CXX SOURCES ../algorithms/mirror.c)
endforeach()
if(FERRY_PLUGIN_FILE)
    ferry_add_test(../touch/test_variables.c AS_CXX SOURCES ../touch/settings.c)
endif()
if(TARGET Ferry::migrate)
    ferry_add_test(../migrate/test_forms.c AS_CXX LIBRARIES Ferry::migrate)
endif()
