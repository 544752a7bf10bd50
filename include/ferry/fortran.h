/** @file
 *  Arrays that a Fortran program hands to its C kernels. The Fortran side is the module `ferry`, in
 *  `ferry/fortran/ferry.f90`. */
#ifndef FERRY_IMPL_PUBLIC_FORTRAN_H
#define FERRY_IMPL_PUBLIC_FORTRAN_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/view.h>

/** The descriptor that Fortran's `ferry_array(x)` returns: the address, type, bounds and strides of
 *  `x`. A C function takes a pointer to it. */
typedef struct ferry_impl_fortran_array ferry_array;

/** Makes @p view, which is given by address, a view of the Fortran array that @p array describes.
 *  The view has the array's own bounds and strides, so `FERRY_AT(view, i, j)` is `x(i, j)`. As with
 *  FERRY_VIEW_WRAP, nothing is copied, and the view need not be destroyed.
 *  @retval FERRY_ERR_ARGUMENT The view has another element type or rank than the array, or the
 *  array is not allocated. */
#define FERRY_VIEW_FROM_FORTRAN(view, array) \
    ferry_impl_view_from_fortran(view, FERRY_IMPL_TYPE_OF(*(view)), array)

/** @cond */
FERRY_IMPL_API ferry_status ferry_impl_view_from_fortran(void *view, ferry_impl_view_type type,
                                                         const ferry_array *array);
/** @endcond */

#endif
