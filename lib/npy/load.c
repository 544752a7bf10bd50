#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/space.h"
#include "npy/header.h"
#include "npy/stream.h"
#include "view/view.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Ferry needs a little-endian host");

typedef struct {
    FILE *file;
    ferry_impl_npy_header header;
} npy_reader;

// Checked before anything is allocated for a damaged shape. A pipe's length is not known.
static ferry_status check_npy_length(const npy_reader *reader) {
    struct stat about;
    if (fstat(fileno(reader->file), &about) != 0 || !S_ISREG(about.st_mode)) return FERRY_OK;
    const int64_t present = about.st_size - ftello(reader->file);
    if (present >= reader->header.data_bytes) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_FORMAT,
                      "its header promises %" PRId64 " bytes of data but only %" PRId64
                      " follow; copy or save it again",
                      reader->header.data_bytes, present);
}

static ferry_status open_npy(const char *path, npy_reader *reader) {
    if (!path) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the path is NULL; name a file");
    reader->file = fopen(path, "rbe");
    if (!reader->file)
        return FERRY_FAIL_UNLESS_NOMEM(errno, FERRY_ERR_IO, "%s; check the path", strerror(errno));
    FERRY_TRY(ferry_impl_npy_read_header(reader->file, &reader->header));
    return check_npy_length(reader);
}

static ferry_status close_npy(const char *path, const npy_reader *reader, ferry_status status) {
    if (reader->file) fclose(reader->file);
    if (status == FERRY_OK) return FERRY_OK;
    return FERRY_FAIL(status, "cannot load '%s': %s", path ? path : "", ferry_last_error());
}

ferry_status ferry_npy_query(const char *path, ferry_npy_info *info) {
    if (!info) return FERRY_FAIL(FERRY_ERR_ARGUMENT, "the result's address is NULL; pass &info");
    npy_reader reader = {0};
    const ferry_status status = open_npy(path, &reader);
    if (status == FERRY_OK) *info = reader.header.info;
    return close_npy(path, &reader, status);
}

static void reverse_each_number(char *buffer, size_t bytes, size_t size) {
    for (char *number = buffer; number < buffer + bytes; number += size)
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
}

static bool holds_halves(const ferry_npy_info *info) {
    return info->kind == 'f' && info->element_size == 2;
}

// IEEE binary16 has 5 bits of exponent, biased by 15, and 10 of fraction.
static float float_from_half(uint16_t half) {
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    float magnitude = (float)fraction * 0x1p-24F;
    if (exponent == 31)
        magnitude = fraction ? __builtin_nanf("") : __builtin_inff();
    else if (exponent > 0)
        magnitude = (float)(1024 + fraction) * (float)(1 << exponent) * 0x1p-25F;
    return half >> 15 ? -magnitude : magnitude;
}

// In place, so from the last.
static void widen_halves(char *buffer, size_t count) {
    while (count-- > 0) {
        uint16_t half = 0;
        memcpy(&half, buffer + count * sizeof half, sizeof half);
        const float value = float_from_half(half);
        memcpy(buffer + count * sizeof value, &value, sizeof value);
    }
}

static ferry_status read_npy_piece(char *buffer, size_t bytes, void *context) {
    const npy_reader *reader = context;
    const ferry_npy_info *info = &reader->header.info;
    const size_t stored = holds_halves(info) ? bytes / 2 : bytes;
    FERRY_TRY(ferry_impl_npy_read(reader->file, buffer, stored, "data"));
    if (reader->header.big_endian && info->kind != FERRY_IMPL_OPAQUE)
        reverse_each_number(buffer, stored, info->element_size / (info->kind == 'c' ? 2 : 1));
    if (holds_halves(info)) widen_halves(buffer, stored / 2);
    if (info->kind == 'b') // NumPy allows any byte; C does not.
        for (size_t byte = 0; byte < bytes; byte++) buffer[byte] = buffer[byte] != 0;
    return FERRY_OK;
}

static ferry_status check_npy_type(const ferry_npy_info *info, ferry_impl_view_type type) {
    if ((info->rank ? info->rank : 1) != type.rank)
        return FERRY_FAIL(FERRY_ERR_SHAPE,
                          "its rank is %d but the view's is %d; ferry_npy_query tells what a file "
                          "holds",
                          info->rank, type.rank);
    if (info->kind == 'c' && type.kind != 'c')
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "it holds complex numbers; load it into a view of a complex type");
    const bool raw = info->kind == FERRY_IMPL_OPAQUE || type.kind == FERRY_IMPL_OPAQUE;
    if (raw && (info->kind != type.kind || info->element_size != type.size))
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "its elements are '%c%zu' but the view's are '%c%zu'; load it into a "
                          "view of the type that was saved",
                          info->kind, info->element_size, type.kind, type.size);
    return FERRY_OK;
}

static ferry_status load_npy_elements(npy_reader *reader, void *view, ferry_impl_view_type type,
                                      ferry_space space, const char *label) {
    const ferry_npy_info *info = &reader->header.info;
    FERRY_TRY(check_npy_type(info, type));
    ferry_impl_shape_item shape[FERRY_IMPL_MAX_RANK + 3] = {
        ferry_impl_option_item(FERRY_UNINITIALIZED),
        ferry_impl_option_item(info->column_major ? FERRY_COLUMN_MAJOR : FERRY_ROW_MAJOR)};
    for (int axis = 0; axis < type.rank; axis++)
        shape[2 + axis] = ferry_impl_extent_item(info->rank ? info->extents[axis] : 1);
    ferry_impl_any_view made = {0};
    FERRY_TRY(ferry_impl_view_create(&made, type, space, label, shape));

    const ferry_impl_view_type file_type = {.size = holds_halves(info) ? sizeof(float)
                                                                       : info->element_size,
                                            .rank = type.rank,
                                            .kind = info->kind};
    const ferry_status status = ferry_impl_npy_stream(&made, type, FERRY_IMPL_FROM, file_type,
                                                      info->column_major, read_npy_piece, reader);
    if (status == FERRY_OK)
        ferry_impl_view_write(view, type.rank, &made);
    else
        (void)ferry_impl_view_destroy(&made, type);
    return status;
}

ferry_status ferry_impl_npy_load(void *view, ferry_impl_view_type type, ferry_space space,
                                 const char *path) {
    FERRY_TRY(ferry_impl_require_address(view));
    FERRY_TRY(ferry_impl_space_check(space));
    npy_reader reader = {0};
    ferry_status status = open_npy(path, &reader);
    if (status == FERRY_OK) status = load_npy_elements(&reader, view, type, space, path);
    return close_npy(path, &reader, status);
}
