// Choosing a GPU, in real processes with the real libomptarget, over stand-in drivers and the
// machine in data/reversed.xml. Its GPUs 86 and af are beside CPUs 0-3,8-11, and 18 and 3b beside
// the others. The tests that use a GPU need a build with NVIDIA code.
#include <dlfcn.h>
#include <glob.h>

#include "apps/programs.h"
#include "space/scene.h"

#define CLIENT "../test/space/client"

// It holds the cache, and links to the drivers that are installed.
static char folder[] = "/tmp/ferry-test-XXXXXX";

static void remove_files(const char *names) {
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/%s", folder, names);
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t f = 0; f < found.gl_pathc; f++) unlink(found.gl_pathv[f]);
    globfree(&found);
}

static void remove_folder(void) {
    remove_files("*");
    rmdir(folder);
}

static void use_machine_without_drivers(void) {
    static bool is_set_up;
    if (!is_set_up) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        const char *former = getenv("LD_LIBRARY_PATH");
        char path[8192];
        snprintf(path, sizeof path, "%s:%s", folder, former && *former ? former : folder);
        setenv("LD_LIBRARY_PATH", path, 1);
        is_set_up = true;
    }
    remove_files("lib*");
    setenv("HWLOC_XMLFILE", source_path("tests/space/data/reversed.xml"), 1);
    setenv("FERRY_CACHE_DIR", folder, 1);
    setenv("CUDA_HOME", CUDA_ROOT, 1);
    setenv("FAKE_CUDA_TRACE", "1", 1);
}

static void install_driver(const char *driver, const char *name) {
    char link[64];
    snprintf(link, sizeof link, "%s/%s", folder, name);
    assert_int_equal(symlink(build_path(driver), link), 0);
}

// The newest architecture in this build, or one that it lacks.
static int built_sm(void) {
    const char *number = strrchr(NVIDIA_ARCHS, '_');
    return number ? (int)strtol(number + 1, NULL, 10) : 90;
}

// CUDA's order is not PCI's.
static void install_gpus(int sm) {
    char gpus[64];
    snprintf(gpus, sizeof gpus, "%d@3b,%d@af,%d@18,%d@86", sm, sm, sm, sm);
    use_machine_without_drivers();
    install_driver("test/space/fake_cuda.driver", "libcuda.so");
    install_driver("test/space/fake_cuda.driver", "libcuda.so.1");
    setenv("FAKE_CUDA_GPUS", gpus, 1);
}

static void install_usable_gpus(void) {
    if (!NVIDIA_ARCHS[0]) skip_because("this build has no NVIDIA code");
    install_gpus(built_sm());
}

static void skip_if_installed(const char *library) {
    if (dlopen(library, RTLD_LAZY)) skip_because("the vendor's real driver is installed");
}

static int count_of(const char *string, const char *text) {
    int count = 0;
    for (; (string = strstr(string, text)); string++) count++;
    return count;
}

static void assert_prints(const char *commands, const char *text) {
    const program_result *result = run_program(CLIENT " %s", commands);
    assert_succeeded(result);
    assert_contains(result->out, text);
    assert_string_equal(result->err, "");
}

// `auto` says why it passes the GPUs over, once; asking for them fails; ferry-info tells the same.
static void assert_gpus_are_unusable(const char *cause, const char *remedy) {
    const program_result *result = run_program(CLIENT " finalize start");
    assert_succeeded(result);
    assert_contains(result->out, "space host");
    assert_contains(result->err, "running on host, not on the nvidia GPU");
    assert_contains(result->err, remedy);
    assert_int_equal(count_of(result->err, cause), 1);

    result = run_program("ferry-info --space nvidia");
    assert_refused(result, cause);
    assert_int_equal(count_of(result->out, "cannot be used: "), 4);
    assert_contains(result->out, remedy);
}

static void a_missing_driver_is_reported(void **state) {
    (void)state;
    skip_if_installed("libcuda.so.1");
    use_machine_without_drivers();
    assert_gpus_are_unusable("driver is missing", "install it");
}

static void a_failing_driver_is_reported(void **state) {
    (void)state;
    install_gpus(built_sm());
    set_variables("FAKE_CUDA_INIT_ERROR=803");
    assert_gpus_are_unusable("error 803", "nvidia-smi");
}

static void gpus_without_free_memory_are_reported(void **state) {
    (void)state;
    install_usable_gpus();
    set_variables("FAKE_CUDA_FULL=1");
    const program_result *result = run_program(CLIENT);
    assert_succeeded(result);
    assert_contains(result->out, "space host");
    assert_contains(result->err, "running on host, not on a GPU");
    assert_contains(result->err, "memory");
    assert_refused(run_program("ferry-info --space nvidia"), "memory");
}

static void hidden_gpus_are_reported(void **state) {
    (void)state;
    install_gpus(built_sm());
    set_variables("CUDA_VISIBLE_DEVICES=");
    assert_gpus_are_unusable("hidden by CUDA_VISIBLE_DEVICES", "unset");
}

static void disabled_offload_is_reported(void **state) {
    (void)state;
    install_gpus(built_sm());
    set_variables("OMP_TARGET_OFFLOAD=DISABLED");
    assert_gpus_are_unusable("offload is disabled", "unset");
}

static void a_gpu_without_an_image_is_reported(void **state) {
    (void)state;
    install_gpus(35);
    assert_gpus_are_unusable("no image for sm_35", "build ");
}

static void a_missing_link_to_the_driver_is_reported(void **state) {
    (void)state;
    skip_if_installed("libcuda.so");
    install_usable_gpus();
    remove_files("libcuda.so");
    assert_gpus_are_unusable("opens libcuda.so,", "make a link");
}

static void a_program_without_offload_stays_on_the_host(void **state) {
    (void)state;
    install_usable_gpus();
    const program_result *result = run_program("../test/space/host_client");
    assert_succeeded(result);
    assert_contains(result->out, "space host");
    assert_contains(result->err, "host_client was compiled without offload");
}

static void visible_gpus_are_matched_by_pci_id(void **state) {
    (void)state;
    install_usable_gpus();
    assert_prints("", "space nvidia:0 at 0000:3b:00.0, CPUs 0-15");
    set_variables("CUDA_VISIBLE_DEVICES=1");
    assert_prints("", "space nvidia at 0000:af:00.0");
    assert_contains(run_program("ferry-info --json")->out,
                    "\"model\": \"Fake af\", \"architecture\": \"sm_");
    set_variables("CUDA_VISIBLE_DEVICES=3,2 FERRY_SPACE=nvidia:1");
    assert_prints("launch", "launch on 18");
    assert_contains(run_program("ferry-info --json")->out,
                    "\"pci\": \"0000:18:00.0\", \"cpus\": \"4-7,12-15\", \"total_memory\": "
                    "8589934592, \"free_memory\": 25165824, \"multiprocessors\": 100, "
                    "\"warp_width\": 32, \"threads\": 1, \"clock_mhz\": 1500, \"numa_node\": 4");
    assert_refused(run_program("ferry-info --space nvidia:2"), "sees 2 NVIDIA GPUs");
}

static void a_gpu_without_an_image_does_not_shift_the_others(void **state) {
    (void)state;
    install_usable_gpus();
    char gpus[64];
    snprintf(gpus, sizeof gpus, "35@3b,%d@af,%d@18", built_sm(), built_sm());
    setenv("FAKE_CUDA_GPUS", gpus, 1);
    const program_result *result = run_program(CLIENT " launch-everywhere");
    assert_succeeded(result);
    assert_contains(result->out, "space nvidia:1 at 0000:af:00.0");
    assert_contains(result->out, "launch on af");
    assert_contains(result->out, "launch on 18");
    assert_contains(result->err, "not on the nvidia GPU 0000:3b:00.0");
    assert_int_equal(count_of(result->err, "\n"), 1);
}

static void local_ranks_get_their_own_near_gpus(void **state) {
    static const char *const launchers[] = {
        "OMPI_COMM_WORLD_LOCAL_SIZE=4 SLURM_LOCALID=0 OMPI_COMM_WORLD_LOCAL_RANK",
        "MPI_LOCALNRANKS=4 MPI_LOCALRANKID",
        "MV2_COMM_WORLD_LOCAL_SIZE=4 MV2_COMM_WORLD_LOCAL_RANK",
        "SLURM_JOB_ID=7 SLURM_STEP_TASKS_PER_NODE=5(x2),4 SLURM_NODEID=2 SLURM_LOCALID",
        "FLUX_JOB_SIZE=8 FLUX_JOB_NNODES=2 FLUX_TASK_LOCAL_ID"};
    static const char *const expected[] = {"af:00.0, CPUs 0-1,8-9,", "86:00.0, CPUs 2-3,10-11,",
                                           "3b:00.0, CPUs 4-5,12-13,", "18:00.0, CPUs 6-7,14-15,"};
    for (size_t l = 0; l < sizeof launchers / sizeof launchers[0]; l++) {
        for (int rank = 0; rank < 4; rank++) {
            char variables[256];
            snprintf(variables, sizeof variables, "%s=%d", launchers[l], rank);
            clear_scene(state);
            install_usable_gpus();
            set_variables(variables);
            assert_prints("", expected[rank]);
        }
    }
}

static void waiting_spins_until_the_end_or_on_request_never(void **state) {
    (void)state;
    install_usable_gpus();
    const program_result *result = run_program(CLIENT " finalize");
    assert_contains(result->out, "flags of 3b: 1\nspace");
    assert_contains(strstr(result->out, "space"), "flags of 3b: 4");
    set_variables("FERRY_SPIN=0");
    assert_null(strstr(run_program(CLIENT " launch")->out, "flags of 3b: 1"));
}

static void openmp_limits_do_not_shrink_a_launch(void **state) {
    (void)state;
    install_usable_gpus();
    set_variables("OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=64");
    const program_result *result = run_program(CLIENT " launch");
    assert_succeeded(result);
    assert_contains(result->out, "launch on 3b: 7 x 1024");
}

static void the_threads_context_is_left_alone(void **state) {
    (void)state;
    install_usable_gpus();
    assert_prints("launch-everywhere context", "no context is current");
}

static void a_library_for_another_gpu_is_named(void **state) {
    (void)state;
    if (!EMULATED && !NVIDIA_ARCHS[0]) skip_because("this build has no device code");
    install_gpus(built_sm());
    setenv("FERRY_SPACE", NVIDIA_ARCHS[0] ? "nvidia" : "emulated", 1);
    const program_result *result =
        run_program(CLIENT " launch '%s' launch", build_path("test/space/plugin_gfx906.so"));
    assert_refused(result, "plugin_gfx906.so has no image for");
    assert_contains(result->err, "only for gfx906; build it with");
}

static bool has_ptxas(void) { return access(CUDA_ROOT "/bin/ptxas", X_OK) == 0; }

// libomptarget would look for ptxas on PATH, so only Ferry's own compilation can succeed here.
static const program_result *run_with_portable_plugin(const char *launch) {
    const char *former = getenv("PATH");
    char *path = strdup(former ? former : "");
    setenv("PATH", "/nowhere", 1);
    const program_result *result =
        run_program(CLIENT " %s '%s' %s", launch, build_path("test/space/plugin_sm_75.so"), launch);
    setenv("PATH", path, 1);
    free(path);
    return result;
}

static void portable_ir_is_compiled_once(void **state) {
    (void)state;
    install_usable_gpus();
    if (!has_ptxas() || built_sm() < 75) skip_because("it needs ptxas and code for sm_75 or later");
    assert_succeeded(run_with_portable_plugin("launch"));
    set_variables("CUDA_HOME=/nowhere FERRY_SPACE=nvidia");
    assert_succeeded(run_with_portable_plugin("launch"));
    set_variables("FERRY_CACHE_DIR=/dev/null/cache");
    const program_result *result = run_with_portable_plugin("launch");
    assert_refused(result, "needs ptxas");
    assert_contains(result->err, "compiled again at each start");
}

static void portable_ir_serves_unlike_gpus_and_ones_newer_than_llvm(void **state) {
    (void)state;
    install_usable_gpus();
    if (!USES_IR || !has_ptxas()) skip_because("it needs portable IR and ptxas");
    char gpus[64];
    snprintf(gpus, sizeof gpus, "%d@3b,100@af,120@18", built_sm());
    setenv("FAKE_CUDA_GPUS", gpus, 1);
    const program_result *result = run_with_portable_plugin("launch-everywhere");
    assert_succeeded(result);
    assert_int_equal(count_of(result->out, "launch on 3b"), 2);
    assert_int_equal(count_of(result->out, "launch on af"), 2);
    assert_contains(result->err, "only one architecture after sm_90");
}

static void amd_gpus_are_described_by_their_driver(void **state) {
    (void)state;
    use_machine_without_drivers();
    install_driver("test/space/fake_hsa.driver", "libhsa-runtime64.so.1");
    set_variables("ROCR_VISIBLE_DEVICES=1");
    const program_result *result = run_program("ferry-info --json --space host");
    assert_succeeded(result);
    assert_contains(result->out, "\"vendor\": \"amd\", \"pci\": \"0001:c1:02.0\"");
    assert_null(strstr(result->out, "0001:d1"));
}

SUITE_MAIN(scene_test(a_missing_driver_is_reported), scene_test(a_failing_driver_is_reported),
           scene_test(gpus_without_free_memory_are_reported), scene_test(hidden_gpus_are_reported),
           scene_test(disabled_offload_is_reported), scene_test(a_gpu_without_an_image_is_reported),
           scene_test(a_missing_link_to_the_driver_is_reported),
           scene_test(a_program_without_offload_stays_on_the_host),
           scene_test(visible_gpus_are_matched_by_pci_id),
           scene_test(a_gpu_without_an_image_does_not_shift_the_others),
           scene_test(local_ranks_get_their_own_near_gpus),
           scene_test(waiting_spins_until_the_end_or_on_request_never),
           scene_test(openmp_limits_do_not_shrink_a_launch),
           scene_test(the_threads_context_is_left_alone),
           scene_test(a_library_for_another_gpu_is_named),
           scene_test(amd_gpus_are_described_by_their_driver),
           scene_test(portable_ir_serves_unlike_gpus_and_ones_newer_than_llvm),
           scene_test(portable_ir_is_compiled_once))
