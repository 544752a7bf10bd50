// Views of Fortran's arrays.
#include <ferry/fortran.h>

#include "base/error.h"

enum { FORTRAN_MAX_RANK = 7 };

// The type ferry_array of ferry/fortran/ferry.f90.
struct ferry_impl_fortran_array {
    void *data;
    ferry_space space; // NULL for the host.
    int64_t kind, size; // Of an element, as in ferry_impl_view_type.
    int64_t rank; // -1 if the array is not allocated.
    int64_t lower[FORTRAN_MAX_RANK], extent[FORTRAN_MAX_RANK], byte_stride[FORTRAN_MAX_RANK];
};

static const char *fortran_name_of_kind(int64_t kind) {
    switch (kind) {
    case 'b':
        return "logical";
    case 'i':
    case 'u':
        return "integer";
    case 'f':
        return "real";
    case 'c':
        return "complex";
    default:
        return "struct";
    }
}

// Fortran has no unsigned integers, so those of C may stand for its signed ones.
static ferry_status check_fortran_type(ferry_impl_view_type type, const ferry_array *array) {
    const int kind = type.kind == 'u' ? 'i' : type.kind;
    if (array->rank < 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the Fortran array is not allocated; allocate it "
                                              "before you give it to ferry_array");
    if (array->rank > FORTRAN_MAX_RANK)
        return FERRY_FAIL(FERRY_ERR_LIMIT, "the Fortran array has rank %lld, and the limit is %d",
                          (long long)array->rank, FORTRAN_MAX_RANK);
    if (kind == array->kind && (int64_t)type.size == array->size && type.rank == array->rank)
        return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                      "the Fortran array has rank %lld and %s elements of %lld bytes, but the view "
                      "has rank %d and %s elements of %zu bytes; declare them alike",
                      (long long)array->rank, fortran_name_of_kind(array->kind),
                      (long long)array->size, type.rank, fortran_name_of_kind(type.kind),
                      type.size);
}

ferry_status ferry_impl_view_from_fortran(void *view, ferry_impl_view_type type,
                                          const ferry_array *array) {
    if (!array) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the Fortran array's description is NULL");
    FERRY_TRY(check_fortran_type(type, array));
    ferry_impl_shape_item shape[FORTRAN_MAX_RANK + 2] = {0};
    ferry_impl_shape_item *strides = &shape[type.rank];
    *strides = (ferry_impl_shape_item){.kind = FERRY_IMPL_SHAPE_STRIDES, .value = type.rank};
    for (int axis = 0; axis < type.rank; axis++) {
        if (array->byte_stride[axis] % array->size != 0)
            return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                              "the Fortran array's elements of %lld bytes lie %lld bytes apart, "
                              "which a view cannot express; copy it to a contiguous array",
                              (long long)array->size, (long long)array->byte_stride[axis]);
        const int64_t lower = array->lower[axis];
        shape[axis] =
            ferry_impl_bounds_item((ferry_impl_bounds){lower, lower + array->extent[axis]});
        strides->strides[axis] = array->byte_stride[axis] / array->size;
    }
    return ferry_impl_view_wrap(view, type, array->space ? array->space : ferry_host_space(),
                                array->data, shape);
}
