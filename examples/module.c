// The code of docs/modules.md. It needs the compiler when it runs.
#include "check.h"

static int apply_formula(ferry_space space, FERRY_VIEW(double, 1) x) {
    const char *text = "#include <ferry.h>\n"
                       "void apply(ferry_space space, FERRY_VIEW(double, 1) x) {\n"
                       "    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(x, 0))) {\n"
                       "        FERRY_AT(x, i) = FORMULA;\n"
                       "    }\n"
                       "}\n";
    const char *const options[] = {"-DFORMULA=0.5 * i", NULL};

    ferry_module module;
    ferry_function *apply;
    if (ferry_module_load(&module, space, &(ferry_source){.text = text, .options = options}) ||
        ferry_module_find(module, "apply", &apply)) {
        fprintf(stderr, "%s\n", ferry_last_error());
        return 1;
    }
    ((void (*)(ferry_space, FERRY_VIEW(double, 1)))apply)(space, x);
    return 0;
}

int main(void) {
    check(ferry_init(NULL));
    FERRY_VIEW(double, 1) x;
    double values[4] = {0};
    check(FERRY_VIEW_CREATE(&x, ferry_default_space(), "x", 4));
    EXPECT(apply_formula(ferry_default_space(), x) == 0);
    FETCH(values, double, x);
    EXPECT(values[1] == 0.5 && values[3] == 1.5);
    check(FERRY_VIEW_DESTROY(&x));
    check(ferry_finalize());
}
