/** @file
 *  Saving and loading views as NumPy's .npy files. */
#ifndef FERRY_IMPL_PUBLIC_NPY_H
#define FERRY_IMPL_PUBLIC_NPY_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/view.h>

/** Writes @p view, from any space, to @p path as `numpy.save` would, and returns a ferry_status.
 *  Lower bounds are not stored, and a user-defined type is stored as raw bytes. The new file
 *  replaces the old one atomically, once it is complete on disk, so a failure or a killed process
 *  never damages the old one.
 *  @retval FERRY_ERR_IO The file could not be written. */
#define FERRY_NPY_SAVE(path, view) ferry_impl_npy_save(path, FERRY_IMPL_PASS(view))

/** Creates `*view` in @p space from the file at @p path, and returns a ferry_status. The view has
 *  the file's extents and order, and the path as its label; release it with FERRY_VIEW_DESTROY.
 *  Elements convert as in FERRY_COPY. A file of rank 0 loads as one element of rank 1.
 *  @retval FERRY_ERR_IO The file could not be read.
 *  @retval FERRY_ERR_FORMAT It is damaged, or its elements do not convert to the view's.
 *  @retval FERRY_ERR_SHAPE Its rank is not the view's. */
#define FERRY_NPY_LOAD(view, space, path) \
    ferry_impl_npy_load(view, FERRY_IMPL_TYPE_OF(*(view)), space, path)

/** What an .npy file holds. */
typedef struct {
    int rank; /**< From 0 to 8. */
    int64_t extents[FERRY_IMPL_MAX_RANK]; /**< The first `rank` are set. */
    bool column_major; /**< NumPy's `fortran_order`. */
    char kind; /**< 'b' bool, 'i' signed, 'u' unsigned, 'f' floating, 'c' complex, 'V' raw bytes. */
    size_t element_size; /**< In bytes. */
} ferry_npy_info;

/** Reads the header of the file at @p path. It does not need ferry_init(). */
FERRY_IMPL_API ferry_status ferry_npy_query(const char *path, ferry_npy_info *info);

/** @cond */
FERRY_IMPL_API ferry_status ferry_impl_npy_save(const char *path, const void *view,
                                                ferry_impl_view_type type);
FERRY_IMPL_API ferry_status ferry_impl_npy_load(void *view, ferry_impl_view_type type,
                                                ferry_space space, const char *path);
/** @endcond */

#endif
