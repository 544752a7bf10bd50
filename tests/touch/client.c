// Touches an emulated device's memory from host code, in the way that its argument names.
#include <ferry.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    FERRY_VIEW(double, 1) x;
    if (argc < 2 || ferry_init(NULL) != FERRY_OK ||
        FERRY_VIEW_CREATE(&x, ferry_default_space(), "field", 100) != FERRY_OK)
        return 2;
    const __typeof__(x) *indirect = &x;
    char text[800];
    if (strcmp(argv[1], "read") == 0) printf("%g\n", FERRY_AT(x, 3));
    if (strcmp(argv[1], "write") == 0) *(volatile double *)x.data = 1;
    if (strcmp(argv[1], "library") == 0) puts(memcpy(text, x.data, (size_t)argc * 100));
    if (strcmp(argv[1], "loop") == 0)
        FERRY_PARALLEL_FOR(ferry_host_space(), FERRY_RANGE(i, 0, 100)) {
            FERRY_AT(*indirect, i) = 1;
        }
    return 0;
}
