// ferry-info on recorded machines.
#include "apps/programs.h"
#include "space/scene.h"

static const program_result *plan_for(const char *path, int ranks) {
    return run_program("ferry-info --topology '%s' --ranks %d --json", path, ranks);
}

static void gpus_are_counted_once_and_ranks_sit_beside_them(void **state) {
    (void)state;
    const program_result *result = plan_for(source_path("tests/space/data/reversed.xml"), 4);
    assert_succeeded(result);
    assert_string_equal(result->out,
                        "{\"gpus\": ["
                        "{\"vendor\": \"nvidia\", \"pci\": \"0000:18:00.0\", \"numa\": [4]}, "
                        "{\"vendor\": \"nvidia\", \"pci\": \"0000:3b:00.0\", \"numa\": [4]}, "
                        "{\"vendor\": \"nvidia\", \"pci\": \"0000:86:00.0\", \"numa\": [0]}, "
                        "{\"vendor\": \"nvidia\", \"pci\": \"0000:af:00.0\", \"numa\": [0]}], "
                        "\"ranks\": ["
                        "{\"rank\": 0, \"gpu\": \"0000:86:00.0\", \"cpus\": \"0-1,8-9\"}, "
                        "{\"rank\": 1, \"gpu\": \"0000:af:00.0\", \"cpus\": \"2-3,10-11\"}, "
                        "{\"rank\": 2, \"gpu\": \"0000:18:00.0\", \"cpus\": \"4-5,12-13\"}, "
                        "{\"rank\": 3, \"gpu\": \"0000:3b:00.0\", \"cpus\": \"6-7,14-15\"}]}\n");
}

static void real_machines_are_planned(void **state) {
    (void)state;
    static const struct {
        const char *file;
        int gpus;
        const char *a_gpu, *last_of_four_ranks;
    } machines[] = {
        {"coral-lassen", 4, "0035:03:00.0\", \"numa\": [8]", "0035:04:00.0\", \"cpus\": \"136-175"},
        {"nvidiaDGX2", 16, "0000:b7:00.0\", \"numa\": [1]", "0000:e0:00.0\", \"cpus\": \"25"},
        {"eas-tioga", 8, "0000:c1:00.0\", \"numa\": [3]", "c1:00.0\", \"cpus\": \"48-63,112-127"},
        {"32em64t-2n8c2t-pci-normalio", 4, "amd\", \"pci\": \"0000:84:00.1\", \"numa\": [1]",
         "84:00.1\", \"cpus\": \"13-15,29-31"},
        {"Intel-RaptorLake-Corei7-1370P", 0, "[]", "null, \"cpus\": \"10-11,18-19"},
        {"nvidia-dgx-gb10", 0, "[]", "null, \"cpus\": \"12-14,18-19"},
        {"cts1-quartz-smt1", 0, "[]", "null, \"cpus\": \"27-35"},
    };
    for (size_t m = 0; m < sizeof machines / sizeof machines[0]; m++) {
        char name[128];
        snprintf(name, sizeof name, "hwloc/%s.xml", machines[m].file);
        if (!shared_data_path(name))
            skip_because("the machines' descriptions are not in ../shared/data");
        const program_result *result = plan_for(shared_data_path(name), 4);
        assert_succeeded(result);
        int gpus = 0;
        for (const char *rest = result->out; (rest = strstr(rest, "vendor")); rest++) gpus++;
        assert_int_equal(gpus, machines[m].gpus);
        assert_contains(result->out, machines[m].a_gpu);
        assert_contains(strstr(result->out, "\"rank\": 3"), machines[m].last_of_four_ranks);
    }
}

static void bad_recordings_are_refused(void **state) {
    (void)state;
    assert_refused(plan_for("/no/such/file.xml", 1), "cannot read '/no/such/file.xml'");
    assert_refused(plan_for(source_path("tests"), 1), "Is a directory");
    assert_refused(plan_for(scratch_text(""), 1), "not a whole hwloc topology");
    assert_refused(plan_for(scratch_text("<topology version=\"2.0\"><object type=\"Mach"), 1),
                   "not a whole hwloc topology");
    assert_refused(plan_for(scratch_text("<topology version=\"3.0\"></topology>"), 1), "hwloc 3");
    assert_refused(plan_for(source_path("tests/space/data/reversed.xml"), 0), "--ranks");
}

static void this_machine_is_described(void **state) {
    (void)state;
    const program_result *result = run_program("ferry-info --space serial");
    assert_succeeded(result);
    assert_contains(result->out, "\n  host ");
    assert_contains(result->out, "Choice\n  serial: ");
    assert_contains(run_program("ferry-info --space host --json")->out, "{\"space\": \"host\"");
}

SUITE_MAIN(scene_test(gpus_are_counted_once_and_ranks_sit_beside_them),
           scene_test(real_machines_are_planned), scene_test(bad_recordings_are_refused),
           scene_test(this_machine_is_described))
