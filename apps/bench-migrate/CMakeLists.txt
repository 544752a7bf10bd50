# A program of its own, so that allocation tracking stays out of the other benchmarks.
if(TARGET Ferry::migrate)
    ferry_add_app(ferry-bench-migrate arrays.c tracking.c tree.c)
    target_link_libraries(ferry-bench-migrate PRIVATE ferry_bench_harness Ferry::migrate
                          ${CMAKE_DL_LIBS})
endif()
