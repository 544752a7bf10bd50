// ThreadSanitizer must report this loop.
#include <ferry.h>

int main(void) {
    static int64_t total;
    volatile int64_t *const shared = &total;
    if (ferry_init(&(ferry_config){.threads = 2}) != FERRY_OK) return 1;
    FERRY_PARALLEL_FOR(ferry_host_space(), FERRY_RANGE(i, 0, 1000)) {
        *shared += i;
    }
    return ferry_finalize() != FERRY_OK;
}
