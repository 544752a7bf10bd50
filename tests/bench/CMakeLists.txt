# The benchmarks check their results against their baselines. Their times are not judged here.
if(TARGET ferry-bench)
    ferry_add_run(bench_results.host host ferry-bench --quick)
endif()
