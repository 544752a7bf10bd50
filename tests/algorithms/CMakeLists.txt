add_library(algorithm_fixtures OBJECT mirror.c)
target_link_libraries(algorithm_fixtures PRIVATE ferry_test_support Ferry::ferry)

foreach(name calls histogram long_views rearrange scan select sort)
    ferry_add_test(test_${name}.c LIBRARIES algorithm_fixtures Threads::Threads)
endforeach()
ferry_add_test(test_radix_launches.c INTERNAL)
