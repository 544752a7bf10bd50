ferry_add_app(ferry-stream main.c double.c float.c)
target_compile_definitions(ferry-stream PRIVATE STREAM_VERSION="${PROJECT_VERSION}")
