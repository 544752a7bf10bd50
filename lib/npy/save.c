#include <errno.h>

#include "base/error.h"
#include "base/replace_file.h"
#include "npy/header.h"
#include "npy/stream.h"
#include "view/view.h"

// NumPy writes Fortran order only for an array that is contiguous that way and not the other.
static bool saves_column_major(const ferry_impl_any_view *view, int rank) {
    if (ferry_impl_count_elements(view->axes, rank) == 0) return false;
    int64_t stride = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (view->axes[axis].extent > 1 && view->axes[axis].stride != stride) return false;
        stride *= view->axes[axis].extent;
    }
    return ferry_impl_is_column_major(view->axes, rank);
}

static ferry_status write_npy_piece(char *buffer, size_t bytes, void *file) {
    if (fwrite(buffer, 1, bytes, file) == bytes) return FERRY_OK;
    return ferry_impl_write_failure(errno);
}

typedef struct {
    ferry_impl_any_view view;
    ferry_impl_view_type type;
} npy_content;

static ferry_status write_npy(FILE *file, void *context) {
    const npy_content *content = context;
    const ferry_impl_view_type type = content->type;
    ferry_npy_info info = {.rank = type.rank,
                           .column_major = saves_column_major(&content->view, type.rank),
                           .kind = (char)type.kind,
                           .element_size = type.size};
    for (int axis = 0; axis < type.rank; axis++)
        info.extents[axis] = content->view.axes[axis].extent;
    ferry_impl_npy_write_header(file, &info);
    return ferry_impl_npy_stream(&content->view, type, FERRY_IMPL_TO, type, info.column_major,
                                 write_npy_piece, file);
}

ferry_status ferry_impl_npy_save(const char *path, const void *view, ferry_impl_view_type type) {
    npy_content content = {ferry_impl_view_read(view, type.rank), type};
    if (!path) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the path is NULL; name a file");
    FERRY_TRY(ferry_impl_view_check(&content.view));
    FERRY_TRY(ferry_impl_check_source(content.view.id));
    const ferry_status status = ferry_impl_replace_file(path, write_npy, &content);
    if (status == FERRY_OK) return FERRY_OK;
    return FERRY_FAIL(status, "cannot save '%s' to '%s': %s",
                      ferry_impl_view_label(content.view.id), path, ferry_last_error());
}
