if(TARGET Ferry::migrate)
    ferry_add_app(ferry-nbody forces.c main.c octree.c)
    target_link_libraries(ferry-nbody PRIVATE Ferry::migrate)
endif()
