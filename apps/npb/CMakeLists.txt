add_library(ferry_app_npb_matrix STATIC cg_matrix.c)
target_link_libraries(ferry_app_npb_matrix PUBLIC ferry_app_sparse)

ferry_add_app(ferry-npb main.c cg.c ep.c is.c mg.c)
target_link_libraries(ferry-npb PRIVATE ferry_app_npb_matrix)
