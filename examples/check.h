// How the examples stop: when a call fails, or an answer is wrong.
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdlib.h>

#include <ferry.h>

static inline void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

static inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

// Unlike assert, it stays in a build with NDEBUG.
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

// Copies all of a view of rank 1, from any space, into a host array.
#define FETCH(array, T, view)                                                               \
    do {                                                                                    \
        FERRY_VIEW(T, 1) wrapped;                                                           \
        check(FERRY_VIEW_WRAP(&wrapped, ferry_host_space(), array, FERRY_EXTENT(view, 0))); \
        check(FERRY_COPY(wrapped, view));                                                   \
    } while (0)

// Creates a view of rank 1 that holds a copy of a whole host array.
#define CREATE_FROM(view, space, T, array)                                   \
    do {                                                                     \
        FERRY_VIEW(const T, 1) wrapped;                                      \
        const size_t length = sizeof(array) / sizeof(T);                     \
        check(FERRY_VIEW_WRAP(&wrapped, ferry_host_space(), array, length)); \
        check(FERRY_VIEW_CREATE(view, space, #array, length));               \
        check(FERRY_COPY(*(view), wrapped));                                 \
    } while (0)

#endif
