target_sources(ferry-bench PRIVATE ../heat/job_alone.c ../heat/published.c)
target_link_libraries(ferry-bench PRIVATE ferry_app_heat)
