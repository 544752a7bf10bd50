// A cache that was filled on one machine, used on another: one with GPUs behind a stand-in driver,
// or one on which the library lies elsewhere.
#include "apps/programs.h"
#include "module/workshop.h"

#define CLIENT "../test/module/client"

static const char launches[] = "#include <ferry.h>\n"
                               "void run(ferry_space space) {\n"
                               "    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 7)) { (void)i; }\n"
                               "}\n";

static void use_own_libraries(void) {
    static char former[4096];
    const char *present = getenv("LD_LIBRARY_PATH");
    if (!former[0]) snprintf(former, sizeof former, "%s", present && *present ? present : "lib");
    char path[8192];
    snprintf(path, sizeof path, "%s/lib:%s", workshop, former);
    setenv("LD_LIBRARY_PATH", path, 1);
    assert_int_equal(mkdir("lib", 0700), 0);
}

static void gpus_run_from_the_cache(void **state) {
    (void)state;
    const char *architecture = NVIDIA_ARCH;
    if (!architecture[0]) skip_because("this build has no NVIDIA code");
    write_text("k.c", launches);
    setenv("CUDA_HOME", CUDA_ROOT, 1);
    assert_succeeded(run_program("ferry-compile --arch host k.c"));
    assert_succeeded(run_program("ferry-compile --arch %s k.c", architecture));

    char gpus[32];
    const char *number = architecture + strcspn(architecture, "0123456789");
    snprintf(gpus, sizeof gpus, "%s@18,%s@3b", number, number);
    setenv("FAKE_CUDA_GPUS", gpus, 1);
    set_variables("FAKE_CUDA_TRACE=1 FERRY_SPACE=nvidia CUDA_HOME=/nonexistent");
    use_own_libraries();
    assert_int_equal(symlink(build_path("test/space/fake_cuda.driver"), "lib/libcuda.so"), 0);
    assert_int_equal(symlink("libcuda.so", "lib/libcuda.so.1"), 0);
    hide_compiler();
    const program_result *result = run_program(CLIENT " k.c");
    assert_succeeded(result);
    assert_contains(result->out, "auto is nvidia");
    assert_contains(result->out, "launch on 18");
    assert_contains(result->out, "launch on 3b");
}

static void copy_files(const char *from, const char *to) {
    char command[8192];
    snprintf(command, sizeof command, "cp -RL '%s' %s", from, to);
    assert_int_equal(system(command), 0);
}

static void headers_are_found_from_the_library(void **state) {
    (void)state;
    set_variables("FERRY_SPACE=host CUDA_VISIBLE_DEVICES=");
    write_text("k.c", "#include <ferry/space.h>\nvoid run(ferry_space space) { (void)space; }\n");
    write_text("new.c", "#include <ferry/space.h>\nvoid run(ferry_space s) { (void)s; }\n");
    assert_succeeded(run_program("ferry-compile --arch host k.c"));

    use_own_libraries();
    copy_files(build_path("lib/libferry.so.2.0"), "lib");
    assert_succeeded(run_program(CLIENT " k.c"));
    assert_refused(run_program(CLIENT " new.c"), "Ferry's headers");

    copy_files(source_path("include"), ".");
    copy_files(build_path("include"), ".");
    assert_succeeded(run_program(CLIENT " new.c"));
    hide_compiler();
    assert_succeeded(run_program(CLIENT " k.c"));
    write_text("include/ferry/status.h", "// Another release.\n");
    assert_refused(run_program(CLIENT " k.c"), "the cache does not hold");
}

static void a_header_that_only_a_device_reads_counts(void **state) {
    (void)state;
    const char *architecture = EMULATED ? "emulated" : NVIDIA_ARCH;
    if (!architecture[0]) skip_because("this build has no device code");
    setenv("CUDA_HOME", CUDA_ROOT, 1);
    write_text("k.c", "#if defined(FERRY_IMPL_EMULATED_PASS) || defined(__NVPTX__)\n"
                      "#include \"device.h\"\n#endif\nvoid run(const void *space) {}\n");
    write_text("device.h", "\n");
    assert_succeeded(run_program("ferry-compile --arch %s k.c", architecture));
    // A module without kernels must leave the device in use.
    setenv("FERRY_SPACE", EMULATED ? "emulated" : "host", 1);
    assert_succeeded(run_program(CLIENT " k.c"));
    write_text("device.h", "#error edited\n");
    assert_refused(run_program("ferry-compile --arch %s k.c", architecture), "edited");
}

WORKSHOP_MAIN(workshop_test(gpus_run_from_the_cache),
              workshop_test(a_header_that_only_a_device_reads_counts),
              workshop_test(headers_are_found_from_the_library))
