// The elements of loops.h, for the sides that use plain pointers.
#ifndef BENCH_LOOPS_POINTERS_H
#define BENCH_LOOPS_POINTERS_H

#include "bench/loops/loops.h"

#define POINTER_MEMBER(type, name, ...) type *name;
#define POINTER_VALUE(type, name, ...) f.name = (type *)*next++;
#define FIELDS(code)                                              \
    typedef struct {                                              \
        loop_index n;                                             \
        code##_FIELDS(POINTER_MEMBER)                             \
    } code##_fields;                                              \
    static code##_fields code##_of(const void *arrays) {          \
        void *const *next = ((const loop_arrays *)arrays)->array; \
        code##_fields f;                                          \
        f.n = ((const loop_arrays *)arrays)->n;                   \
        code##_FIELDS(POINTER_VALUE) return f;                    \
    }

#define AT1(f, array, i) (f).array[i]
#define ROW(f, array, i, k, width) (f).array[(i) * (width) + (k)]
#define AT2(f, array, i, j) ROW(f, array, i, j, (f).n)
#define AT3(f, array, i, j, k) AT2(f, array, (i) * (f).n + (j), k)
#define PLANE AT3

#endif
