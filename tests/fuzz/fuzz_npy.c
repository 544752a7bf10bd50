// Any bytes must give either a view that agrees with ferry_npy_query or a message that names the
// file. docs/contributing.md says how to run this.
#include <complex.h>
#include <ferry.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void expect(bool condition) {
    if (!condition) abort();
}

// `first_extent` is -1 if the file must be refused.
#define TRY_TO_LOAD(T, rank, path, first_extent)                         \
    do {                                                                 \
        FERRY_VIEW(T, rank) view = {0};                                  \
        if (FERRY_NPY_LOAD(&view, ferry_host_space(), path) == FERRY_OK) \
            expect(FERRY_EXTENT(view, 0) == (first_extent));             \
        else                                                             \
            expect(!view.data && strstr(ferry_last_error(), path));      \
        expect(FERRY_VIEW_DESTROY(&view) == FERRY_OK);                   \
    } while (0)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!ferry_default_space()) expect(ferry_init(&(ferry_config){.space = "host"}) == FERRY_OK);
    const int file = memfd_create("npy", 0);
    expect(write(file, data, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    ferry_npy_info info;
    int64_t first_extent = -1;
    if (ferry_npy_query(path, &info) == FERRY_OK) first_extent = info.rank ? info.extents[0] : 1;
    TRY_TO_LOAD(double complex, 1, path, first_extent);
    TRY_TO_LOAD(int16_t, 2, path, first_extent);
    TRY_TO_LOAD(bool, 8, path, first_extent);
    close(file);
    return 0;
}
