add_library(ferry_app_md STATIC dynamics.c lattice.c neighbours.c)
target_link_libraries(ferry_app_md PUBLIC Ferry::ferry ferry_app_common)

ferry_add_app(ferry-md main.c published.c)
target_link_libraries(ferry-md PRIVATE ferry_app_md)
