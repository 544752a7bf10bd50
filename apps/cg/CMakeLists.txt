ferry_add_app(ferry-cg main.c load.c matrix_market.c solve.c)
target_link_libraries(ferry-cg PRIVATE ferry_app_sparse)
