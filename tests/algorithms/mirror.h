// An array in the space under test, and a copy on the host for a serial reference to work on.
//
// A test fills the copy and sends it, runs the algorithm and the reference, and then compares the
// whole storage: the elements, the gaps between them and a margin at each end.
#ifndef FERRY_TESTS_ALGORITHMS_MIRROR_H
#define FERRY_TESTS_ALGORITHMS_MIRROR_H

#include "support/support.h"

typedef struct {
    FERRY_VIEW(unsigned char, 1) storage, copy;
    int64_t size, length, stride;
    int64_t first; // The byte at which element 0 lies.
} mirror;

// One round of a property test. A failure's message gives the length and stride.
typedef struct {
    random_state random;
    int number;
    int64_t length;
} trial;

// Lengths around those of a warp and of each kind of tile, up to `longest`, which comes last.
bool next_trial(trial *round, int64_t longest);
#define EACH_TRIAL(round, seed, longest) \
    for (trial round = {{seed}, 0, -1}; next_trial(&round, longest);)

// Random bytes, with a random stride and alignment. Both copies start the same.
mirror mirror_create(trial *round, size_t size, int64_t length);
void mirror_send(mirror array);

// Compares the two copies, and destroys them.
void mirror_check(mirror array, const char *file, int line);
#define assert_mirrored(array) mirror_check(array, __FILE__, __LINE__)

static inline void *mirror_element(mirror array, int64_t index) {
    return array.copy.data + array.first + index * array.stride * array.size;
}

#define ITEM(T, array, index) (*(T *)mirror_element(array, index))

// The space's elements, with indices from `lower`.
#define VIEW_FROM(T, array, lower)                                                              \
    __extension__({                                                                             \
        FERRY_VIEW(T, 1) wrapped;                                                               \
        assert_ok(FERRY_VIEW_WRAP(&wrapped, space, (T *)((array).storage.data + (array).first), \
                                  FERRY_BOUNDS(lower, (lower) + (array).length),                \
                                  FERRY_STRIDES((array).stride)));                              \
        wrapped;                                                                                \
    })
#define VIEW(T, array) VIEW_FROM(T, array, 0)

// An element that is neither a power of two in size, nor a number.
typedef struct {
    int32_t key, serial, payload;
} record;
FERRY_DEFINE_VIEW(record);

// One of which a GPU block's shared memory holds only a few.
typedef struct {
    double key, padding[12];
} bulky;
FERRY_DEFINE_VIEW(bulky);

#endif
