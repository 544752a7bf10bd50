#include "mirror.h"

#include <inttypes.h>
#include <string.h>

bool next_trial(trial *round, int64_t longest) {
    static const int64_t lengths[] = {0, 1, 2, 33, 257, 2816, 4097, 8192, 17000, 40001};
    if (round->length == longest) return false;
    const int number = round->number++;
    const bool is_listed =
        number < (int)(sizeof lengths / sizeof *lengths) && lengths[number] < longest;
    round->length = is_listed ? lengths[number] : longest;
    return true;
}

mirror mirror_create(trial *round, size_t size, int64_t length) {
    enum { MARGIN = 16 };
    static const int64_t strides[] = {1, 1, 1, 1, -1, 2, -3};
    mirror array = {.size = (int64_t)size, .length = length};
    array.stride = strides[random_between(&round->random, 0, 6)];
    const int64_t span = length * (array.stride < 0 ? -array.stride : array.stride);
    const int64_t misalignment = random_between(&round->random, 0, 3) == 0;
    array.first = (MARGIN + misalignment + (array.stride < 0 ? span : 0)) * array.size;
    const int64_t bytes = (span + 2 * MARGIN) * array.size;
    assert_ok(FERRY_VIEW_CREATE(&array.storage, space, "storage", bytes, FERRY_UNINITIALIZED));
    assert_ok(FERRY_VIEW_CREATE(&array.copy, ferry_host_space(), "copy", bytes + 8));
    for (int64_t at = 0; at < bytes; at += 8) {
        const uint64_t bits = random_bits(&round->random);
        memcpy(array.copy.data + at, &bits, 8);
    }
    mirror_send(array);
    return array;
}

void mirror_send(mirror array) {
    FERRY_VIEW(unsigned char, 1) used;
    assert_ok(FERRY_SUBVIEW(&used, array.copy, FERRY_SLICE(0, FERRY_EXTENT(array.storage, 0))));
    assert_ok(FERRY_COPY(array.storage, used));
}

void mirror_check(mirror array, const char *file, int line) {
    const int64_t bytes = FERRY_EXTENT(array.storage, 0);
    FERRY_VIEW(unsigned char, 1) actual;
    assert_ok(FERRY_VIEW_CREATE(&actual, ferry_host_space(), "actual", bytes));
    assert_ok(FERRY_COPY(actual, array.storage));
    for (int64_t at = 0; at < bytes; at++) {
        if (actual.data[at] == array.copy.data[at]) continue;
        fail_msg("%s:%d: near element %" PRId64 " of %" PRId64 " (size %" PRId64 ", stride %" PRId64
                 "), a byte is %d and should be %d",
                 file, line, (at - array.first) / array.size / array.stride, array.length,
                 array.size, array.stride, actual.data[at], array.copy.data[at]);
    }
    assert_ok(FERRY_VIEW_DESTROY(&actual));
    assert_ok(FERRY_VIEW_DESTROY(&array.storage));
    assert_ok(FERRY_VIEW_DESTROY(&array.copy));
}
