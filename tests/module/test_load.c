// Modules on each space. Their cache lies in the build folder, and so travels with it.
#include <stdlib.h>
#include <unistd.h>

#include "support/support.h"

enum { COUNT = 1000 };

typedef FERRY_VIEW(double, 1) vector;
typedef double axpy_function(ferry_space space, double a, vector x, vector y);

static ferry_module load_axpy(ferry_space where, const char *option) {
    setenv("FERRY_CACHE_DIR", build_path("test/module-cache"), 1);
    const ferry_source source = {.path = source_path("tests/module/data/axpy.c"),
                                 .options = (const char *const[]){option, NULL}};
    ferry_module module = NULL;
    const ferry_status status = ferry_module_load(&module, where, &source);
    if (status == FERRY_ERR_STATE && access(COMPILER, X_OK) != 0)
        skip_because("this machine has no compiler");
    assert_ok(status);
    return module;
}

static axpy_function *axpy_of(ferry_module module) {
    ferry_function *function = NULL;
    assert_ok(ferry_module_find(module, "axpy", &function));
    return (axpy_function *)function;
}

static vector filled(ferry_space where, double value) {
    vector view;
    assert_ok(FERRY_VIEW_CREATE(&view, where, "vector", COUNT));
    assert_ok(FERRY_FILL(view, value));
    return view;
}

// The module's kernel writes a view, and the program's own kernel reads it.
static void check_axpy(ferry_module module, ferry_space where, double expected) {
    vector x = filled(where, 2), y = filled(where, 1);
    assert_true(axpy_of(module)(where, 3, x, y) == expected * COUNT);
    int right = 0;
    FERRY_PARALLEL_REDUCE(where, FERRY_RANGE(i, 0, COUNT), FERRY_SUM(right)) {
        right += FERRY_AT(y, i) == expected;
    }
    assert_int_equal(right, COUNT);
    FERRY_VIEW_DESTROY(&x);
    FERRY_VIEW_DESTROY(&y);
}

static void shares_spaces_and_views(void **state) {
    (void)state;
    const ferry_module module = load_axpy(space, NULL);
    check_axpy(module, space, 7);
    check_axpy(module, ferry_host_space(), 7);
    assert_ptr_equal(load_axpy(space, NULL), module);
    assert_null(ferry_module_log());
}

static void modules_with_the_same_names_stay_apart(void **state) {
    (void)state;
    const ferry_module plus = load_axpy(space, NULL), minus = load_axpy(space, "-DSIGN=-1");
    check_axpy(minus, space, -5);
    check_axpy(plus, space, 7);
}

static void a_host_module_leaves_devices_usable(void **state) {
    (void)state;
    const ferry_module module = load_axpy(ferry_host_space(), NULL);
    check_axpy(module, ferry_host_space(), 7);
    check_axpy(load_axpy(space, NULL), space, 7);

    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    if (info.openmp_device < 0) return;
    vector x = filled(space, 1);
    record_launch_errors();
    axpy_of(module)(space, 1, x, x);
    assert_launch_failed(FERRY_ERR_SPACE, "axpy.c:14");
    FERRY_VIEW_DESTROY(&x);
}

static void finds_only_its_own_functions(void **state) {
    (void)state;
    const ferry_module module = load_axpy(space, NULL);
    ferry_function *function = NULL;
    assert_fails(ferry_module_find(module, "axpz", &function), FERRY_ERR_ARGUMENT,
                 "axpy.c' has no function 'axpz'");
    assert_fails(ferry_module_find(module, "calls", &function), FERRY_ERR_ARGUMENT, "no function");
    assert_fails(ferry_module_find(module, "puts", &function), FERRY_ERR_ARGUMENT, "no function");
    assert_fails(ferry_module_find(NULL, "axpy", &function), FERRY_ERR_ARGUMENT, "needs a module");
    assert_true(function == NULL);
}

SUITE_MAIN(cmocka_unit_test(shares_spaces_and_views),
           cmocka_unit_test(modules_with_the_same_names_stay_apart),
           cmocka_unit_test(a_host_module_leaves_devices_usable),
           cmocka_unit_test(finds_only_its_own_functions))
