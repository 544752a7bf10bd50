target_link_libraries(ferry-bench PRIVATE ferry_app_md)
