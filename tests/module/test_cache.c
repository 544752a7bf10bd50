// When a module is compiled and when it is not, and what a failure tells.
#include <glob.h>
#include <pthread.h>

#include "apps/programs.h"
#include "module/workshop.h"

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char returns_value[] = "#include \"value.h\"\nint value(void) { return VALUE; }\n";
static const ferry_source seven = {.text = "int value(void) { return 7; }"};

static ferry_status try_load(ferry_source source) {
    ferry_module module = NULL;
    return ferry_module_load(&module, space, &source);
}

static int value_of(ferry_source source) {
    ferry_module module = NULL;
    ferry_function *function = NULL;
    assert_ok(ferry_module_load(&module, space, &source));
    assert_ok(ferry_module_find(module, "value", &function));
    return ((int (*)(void))function)();
}

#define assert_loaded(source, expected, by_compiler)               \
    do {                                                           \
        assert_int_equal(value_of(source), expected);              \
        assert_int_equal(ferry_module_log() != NULL, by_compiler); \
    } while (0)
#define assert_compiled(source, expected) assert_loaded(source, expected, true)
#define assert_cached(source, expected) assert_loaded(source, expected, false)

static void an_edit_is_compiled_again(void **state) {
    (void)state;
    const ferry_source source = {.path = "k.c"};
    write_text("k.c", returns_value);
    write_text("value.h", "#include \"deep.h\"\n");
    write_text("deep.h", "#define VALUE 1\n");
    assert_compiled(source, 1);
    assert_cached(source, 1);
    write_text("deep.h", "#define VALUE 2\n");
    assert_compiled(source, 2);
    write_text("deep.h", "#define VALUE 1\n");
    assert_cached(source, 1);
    remove("deep.h");
    assert_fails(try_load(source), FERRY_ERR_COMPILE, "deep.h");
    write_text("k.c", "\xEF\xBB\xBFint value(void) { return 3; }\r\n");
    assert_compiled(source, 3);
}

static void options_and_the_files_they_name_count(void **state) {
    (void)state;
    ferry_source source = {.text = "int value(void) { return A + B; }",
                           .options = OPTIONS("-DA=10", "-include", "b.h")};
    write_text("b.h", "#define B 1\n");
    assert_compiled(source, 11);
    write_text("b.h", "#define B 2\n");
    assert_compiled(source, 12);
    source.options = OPTIONS("-DA=20", "-include", "b.h");
    assert_compiled(source, 22);

    source = (ferry_source){.text = "int b(void); int value(void) { return b(); }",
                            .options = OPTIONS("b.c")};
    write_text("b.c", "int b(void) { return 4; }\n");
    assert_compiled(source, 4);
    write_text("b.c", "int b(void) { return 5; }\n");
    assert_compiled(source, 5);
}

static void a_header_that_hides_another_is_noticed(void **state) {
    (void)state;
    const ferry_source source = {.text = returns_value, .options = OPTIONS("-Ia", "-I", "./b/")};
    assert_int_equal(mkdir("a", 0700) | mkdir("b", 0700), 0);
    write_text("b/value.h", "#define VALUE 1\n");
    assert_compiled(source, 1);
    write_text("a/value.h", "#define VALUE 2\n");
    assert_compiled(source, 2);
}

static void a_file_that_was_only_asked_about_is_noticed(void **state) {
    (void)state;
    const ferry_source source = {.text =
                                     "#include \"sub/value.h\"\nint value(void) { return VALUE; }",
                                 .options = OPTIONS("-I.")};
    assert_int_equal(mkdir("sub", 0700), 0);
    write_text("sub/value.h",
               "#if __has_include(\"local.h\")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n");
    assert_compiled(source, 1);
    assert_cached(source, 1);
    write_text("sub/local.h", "");
    assert_compiled(source, 2);
}

static void another_compiler_compiles_again(void **state) {
    (void)state;
    assert_compiled(seven, 7);
    write_text("cc", "#!/bin/sh\nexec '" COMPILER "' \"$@\"\n");
    assert_int_equal(chmod("cc", 0700), 0);
    setenv("FERRY_CC", "./cc", 1);
    assert_compiled(seven, 7);
    assert_cached(seven, 7);
}

static void a_header_edited_during_compilation_is_not_missed(void **state) {
    (void)state;
    const ferry_source source = {.text = returns_value, .options = OPTIONS("-I.")};
    write_text("value.h", "#define VALUE 1\n");
    write_text("next.h", "#define VALUE 2\n");
    write_text("cc", "#!/bin/sh\n'" COMPILER "' \"$@\"\n[ ! -f next.h ] || mv next.h value.h\n");
    assert_int_equal(chmod("cc", 0700), 0);
    setenv("FERRY_CC", "./cc", 1);
    assert_compiled(source, 2);
}

static void a_warm_start_needs_no_compiler_and_no_paths(void **state) {
    (void)state;
    assert_int_equal(mkdir("login", 0700), 0);
    write_text("login/k.c", returns_value);
    write_text("login/value.h", "#define VALUE 1\n");
    assert_ok(ferry_module_precompile("host", &(ferry_source){.path = "login/k.c"}));
    assert_int_equal(rename("login", "compute"), 0);
    const ferry_source source = {.path = "compute/k.c"};
    assert_cached(source, 1);
    hide_compiler();
    assert_cached(source, 1);
    write_text("compute/value.h", "#define VALUE 2\n");
    assert_fails(try_load(source), FERRY_ERR_STATE, "ferry-compile --arch host");
    remove("compute/value.h");
    assert_cached(source, 1);
}

static glob_t cache_entries(void) {
    glob_t entries;
    assert_int_equal(glob("cache/*", 0, NULL, &entries), 0);
    return entries;
}

static void a_damaged_entry_is_rebuilt(void **state) {
    (void)state;
    assert_compiled(seven, 7);
    glob_t entries = cache_entries();
    assert_int_equal(entries.gl_pathc, 2);
    for (size_t e = 0; e < entries.gl_pathc; e++) {
        assert_int_equal(truncate(entries.gl_pathv[e], 20), 0);
        assert_compiled(seven, 7);
        assert_cached(seven, 7);
    }
    globfree(&entries);
}

static void eight_processes_race_on_one_entry(void **state) {
    (void)state;
    write_text("k.c", seven.text);
    char command[4096];
    snprintf(command, sizeof command, "'%s' --arch host k.c >/dev/null",
             build_path("bin/ferry-compile"));
    FILE *racers[8];
    for (int r = 0; r < 8; r++) assert_non_null(racers[r] = popen(command, "r"));
    for (int r = 0; r < 8; r++) assert_int_equal(pclose(racers[r]), 0);
    glob_t entries = cache_entries();
    assert_int_equal(entries.gl_pathc, 2);
    globfree(&entries);
    assert_cached((ferry_source){.path = "k.c"}, 7);
}

static void *load_eight(void *module) {
    ferry_module_load(module, space, &(ferry_source){.text = "int value(void) { return 8; }"});
    return NULL;
}

static void threads_get_one_module(void **state) {
    (void)state;
    pthread_t threads[3];
    ferry_module modules[3] = {0};
    for (int t = 0; t < 3; t++) pthread_create(&threads[t], NULL, load_eight, (void *)&modules[t]);
    for (int t = 0; t < 3; t++) pthread_join(threads[t], NULL);
    assert_true(modules[0] && modules[0] == modules[1] && modules[1] == modules[2]);
}

static void a_cache_that_others_can_write_is_refused(void **state) {
    (void)state;
    assert_compiled(seven, 7);
    assert_int_equal(chmod("cache", 0770), 0);
    assert_fails(try_load(seven), FERRY_ERR_IO, "others can write");
}

static void the_cache_is_bounded(void **state) {
    (void)state;
    const char *const text = "char bulk[600000] = {N}; int value(void) { return bulk[0]; }";
    const ferry_source first = {.text = text, .options = OPTIONS("-DN=1")};
    const ferry_source second = {.text = text, .options = OPTIONS("-DN=2")};
    setenv("FERRY_CACHE_MB", "1", 1);
    assert_compiled(first, 1);
    assert_compiled(second, 2);
    assert_cached(second, 2);
    assert_compiled(first, 1);
    setenv("FERRY_CACHE_MB", "0", 1);
    assert_fails(ferry_module_precompile("host", &seven), FERRY_ERR_IO, "FERRY_CACHE_MB");
    assert_compiled(seven, 7);
}

static void the_log_is_whole_and_names_the_users_lines(void **state) {
    (void)state;
    char text[4096] = "";
    for (int line = 1; line <= 15; line++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "int v%d = %100s%d;\n", line,
                 "missing", line);
    assert_fails(try_load((ferry_source){.text = text, .path = "mine.c"}), FERRY_ERR_COMPILE,
                 "mine.c:1:");
    assert_contains(ferry_module_log(), "mine.c:15:");
    assert_fails(try_load((ferry_source){.text = "int gone(void); int f(void) { return gone(); }"}),
                 FERRY_ERR_COMPILE, "gone");
    assert_ok(try_load((ferry_source){.text = "#warning careful\n"}));
    assert_contains(ferry_module_log(), "careful");
}

static void no_shell_reads_the_arguments(void **state) {
    (void)state;
    assert_int_equal(mkdir("$(a) #\"b\";", 0700), 0);
    const ferry_source source = {.path = "$(a) #\"b\";/-k 1.c",
                                 .options = OPTIONS("-DTEXT=\"`x` $y; z\"")};
    write_text(source.path, returns_value);
    write_text("$(a) #\"b\";/value.h", "#define VALUE sizeof TEXT\n");
    assert_compiled(source, 10);
    write_text("$(a) #\"b\";/value.h", "#define VALUE 1\n");
    assert_compiled(source, 1);
}

static void bad_requests_are_explained(void **state) {
    (void)state;
    assert_fails(try_load((ferry_source){0}), FERRY_ERR_ARGUMENT, "text or its path");
    assert_fails(try_load((ferry_source){.path = "k.c"}), FERRY_ERR_IO, "cannot read 'k.c'");
    assert_fails(try_load((ferry_source){.path = "."}), FERRY_ERR_IO, "not a regular file");
    assert_fails(try_load((ferry_source){.text = "", .options = OPTIONS("-I")}), FERRY_ERR_ARGUMENT,
                 "needs a folder");
    assert_fails(ferry_module_load(NULL, space, &seven), FERRY_ERR_ARGUMENT, "destination");
    assert_fails(ferry_module_precompile("h100", &seven), FERRY_ERR_ARGUMENT, "like sm_90");
    assert_fails(ferry_module_precompile("", &seven), FERRY_ERR_ARGUMENT, "like sm_90");
    assert_fails(ferry_module_precompile("sm_35", &seven), FERRY_ERR_SPACE, "Ferry");
}

static void the_command_fills_the_cache(void **state) {
    (void)state;
    write_text("k.c", "int value(void) { return N; }");
    assert_refused(run_program("ferry-compile k.c"), "--arch");
    assert_refused(run_program("ferry-compile --arch host k.c"), "k.c:1:");
    const char *const command = "ferry-compile --json --arch host k.c -- -DN=5";
    assert_contains(run_program("%s", command)->out, "\"compiled\": true");
    assert_contains(run_program("%s", command)->out, "\"compiled\": false");
    assert_succeeded(run_program("ferry-compile --space serial k.c -- -DN=6"));
    assert_refused(run_program("ferry-compile --space host --arch host k.c"), "either");
    hide_compiler();
    assert_cached(((ferry_source){.path = "k.c", .options = OPTIONS("-DN=5")}), 5);
    assert_cached(((ferry_source){.path = "k.c", .options = OPTIONS("-DN=6")}), 6);
}

static void make_archive(const char *path, int value) {
    char text[64];
    snprintf(text, sizeof text, "int b(void) { return %d; }\n", value);
    write_text("b.c", text);
    assert_succeeded(
        run_program("cd '%s' && '" COMPILER "' -fPIC -c b.c && ar rcs '%s' b.o", workshop, path));
}

static void a_changed_library_is_linked_again(void **state) {
    (void)state;
    const ferry_source source = {.text = "int b(void); int value(void) { return b(); }",
                                 .options = OPTIONS("-Lfirst", "-L", "the second", "-lb")};
    assert_int_equal(mkdir("first", 0700) | mkdir("the second", 0700), 0);
    make_archive("the second/libb.a", 1);
    assert_compiled(source, 1);
    assert_cached(source, 1);
    make_archive("the second/libb.a", 2);
    assert_compiled(source, 2);
    make_archive("first/libb.a", 3);
    assert_compiled(source, 3);
    hide_compiler();
    assert_cached(source, 3);
}

WORKSHOP_MAIN(
    workshop_test(an_edit_is_compiled_again), workshop_test(options_and_the_files_they_name_count),
    workshop_test(a_header_that_hides_another_is_noticed),
    workshop_test(a_file_that_was_only_asked_about_is_noticed),
    workshop_test(another_compiler_compiles_again),
    workshop_test(a_header_edited_during_compilation_is_not_missed),
    workshop_test(a_warm_start_needs_no_compiler_and_no_paths),
    workshop_test(a_damaged_entry_is_rebuilt), workshop_test(eight_processes_race_on_one_entry),
    workshop_test(threads_get_one_module), workshop_test(a_cache_that_others_can_write_is_refused),
    workshop_test(the_cache_is_bounded), workshop_test(the_log_is_whole_and_names_the_users_lines),
    workshop_test(no_shell_reads_the_arguments), workshop_test(bad_requests_are_explained),
    workshop_test(the_command_fills_the_cache), workshop_test(a_changed_library_is_linked_again))
