// Any bytes must give either a well-formed matrix or a message. docs/contributing.md says how to
// run this.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cg/matrix_market.h"

static void require(bool condition) {
    if (!condition) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("matrix", 0);
    require(write(file, data, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    app_lines *lines = app_lines_open(path);
    entry_list matrix;
    bool read = matrix_market_read(lines, &matrix);
    require(read == !app_lines_error(lines));
    for (int64_t k = 0; k < matrix.count; k++) {
        matrix_entry entry = matrix.entries[k];
        require(entry.row >= 0 && entry.row < matrix.rows);
        require(entry.column >= 0 && entry.column < matrix.rows);
        require(isfinite(entry.value) && entry.line > matrix.size_line);
    }
    free(matrix.entries);
    app_lines_close(lines);
    close(file);
    return 0;
}
