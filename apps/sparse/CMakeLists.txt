add_library(ferry_app_sparse STATIC build.c multiply.c)
target_link_libraries(ferry_app_sparse PUBLIC Ferry::ferry ferry_app_common)
