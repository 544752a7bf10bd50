// What arrays.f90 calls.
#include <ferry.h>

#include <complex.h>

// Sets each element to a number that spells its indices, on `space`.
ferry_status number_elements(ferry_space space, const ferry_array *array) {
    FERRY_VIEW(int32_t, 3) given, x;
    ferry_status status = FERRY_VIEW_FROM_FORTRAN(&given, array);
    if (status == FERRY_OK) status = FERRY_VIEW_CREATE_LIKE(&x, space, "x", given);
    if (status != FERRY_OK) return status;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, FERRY_BEGIN(x, 2), FERRY_END(x, 2)),
                       FERRY_RANGE(j, FERRY_BEGIN(x, 1), FERRY_END(x, 1)),
                       FERRY_RANGE(i, FERRY_BEGIN(x, 0), FERRY_END(x, 0))) {
        FERRY_AT(x, i, j, k) = (int32_t)(10000 * i + 100 * j + k);
    }
    status = FERRY_COPY(given, x);
    FERRY_VIEW_DESTROY(&x);
    return status;
}

// The second element of an array of any type, or -1 if no view takes it.
double second_element(const ferry_array *array) {
#define TRY_TYPE(T)                                                                       \
    do {                                                                                  \
        FERRY_VIEW(const T, 1) x;                                                         \
        if (FERRY_VIEW_FROM_FORTRAN(&x, array) == FERRY_OK) return creal(FERRY_AT(x, 2)); \
    } while (0)
    TRY_TYPE(bool);
    TRY_TYPE(int8_t);
    TRY_TYPE(int16_t);
    TRY_TYPE(uint32_t);
    TRY_TYPE(int64_t);
    TRY_TYPE(float);
    TRY_TYPE(double);
    TRY_TYPE(float _Complex);
    TRY_TYPE(double _Complex);
    return -1;
}

double corner_of_rank_7(const ferry_array *array) {
    FERRY_VIEW(double, 7) x;
    return FERRY_VIEW_FROM_FORTRAN(&x, array) == FERRY_OK ? FERRY_AT(x, 2, 1, 2, 1, 2, 1, 2) : -1;
}

ferry_space space_of_array(const ferry_array *array) {
    FERRY_VIEW(double, 1) x;
    return FERRY_VIEW_FROM_FORTRAN(&x, array) == FERRY_OK ? FERRY_VIEW_SPACE(x) : NULL;
}
