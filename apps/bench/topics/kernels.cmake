file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
target_sources(ferry-bench PRIVATE ${kernels})
