// All the reducers of one call travel as one record, which an MPI operation of ours joins.
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "mpi/job.h"

enum { RECORD_ALIGNMENT = 128, LARGEST_SMALL_RECORD = 8192 };

typedef struct {
    ferry_impl_located best;
    int64_t location[FERRY_IMPL_MAX_RANGES]; // Fastest range first.
} located_value;

typedef struct {
    const ferry_impl_reduction *list;
    size_t bytes; // Of a record.
    unsigned char *left, *right; // Aligned room for two records, which MPI's own need not be.
} record_layout;

// An MPI operation gets no context but the datatype, so the layout is an attribute of that.
static int layout_key = MPI_KEYVAL_INVALID;
static MPI_Op join_operation;

static size_t slot_bytes(const ferry_impl_reduction *reduction) {
    const size_t bytes = reduction->outputs.locations > 0
                             ? sizeof(located_value)
                             : reduction->size * (size_t)reduction->length;
    return (bytes + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
}

static bool lies_before(const located_value *a, const located_value *b, int locations) {
    for (int axis = locations - 1; axis >= 0; axis--)
        if (a->location[axis] != b->location[axis]) return a->location[axis] < b->location[axis];
    return false;
}

// The reducer's join breaks ties by position, for which the order of the two locations will do.
static void join_located(const ferry_impl_reduction *reduction, located_value *left,
                         located_value *right) {
    const bool right_is_first = lies_before(right, left, reduction->outputs.locations);
    left->best.position = left->location[0] == FERRY_NO_LOCATION ? -1 : right_is_first;
    right->best.position = right->location[0] == FERRY_NO_LOCATION ? -1 : !right_is_first;
    ferry_impl_apply(reduction->join, &left->best, &right->best);
    if (left->best.position == right->best.position)
        memcpy(left->location, right->location, sizeof left->location);
}

static void join_slot(const ferry_impl_reduction *reduction, unsigned char *left,
                      unsigned char *right) {
    if (reduction->outputs.locations > 0) {
        join_located(reduction, (void *)left, (void *)right);
        return;
    }
    for (size_t at = 0; at < reduction->size * (size_t)reduction->length; at += reduction->size)
        ferry_impl_apply(reduction->join, left + at, right + at);
}

// MPI wants the result in the later ranks' record, where a join leaves it in the earlier ones'.
static void join_records(void *earlier, void *later, int *count, MPI_Datatype *type) {
    const record_layout *layout = NULL;
    int found = 0;
    MPI_Type_get_attr(*type, layout_key, (void *)&layout, &found);
    for (size_t start = 0; start < (size_t)*count * layout->bytes; start += layout->bytes) {
        memcpy(layout->left, (unsigned char *)earlier + start, layout->bytes);
        memcpy(layout->right, (unsigned char *)later + start, layout->bytes);
        size_t at = 0;
        for (const ferry_impl_reduction *each = layout->list; each->name; at += slot_bytes(each++))
            join_slot(each, layout->left + at, layout->right + at);
        memcpy((unsigned char *)later + start, layout->left, layout->bytes);
    }
}

static void create_operation(void) {
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &layout_key, NULL);
    MPI_Op_create(join_records, false, &join_operation);
}

static void move(void *variable, void *in_record, size_t bytes, bool packs) {
    if (bytes > 0) memcpy(packs ? in_record : variable, packs ? variable : in_record, bytes);
}

// Copies the user's variables into the record, or out of it.
static void move_variables(const ferry_impl_reduction *list, unsigned char *record, bool packs) {
    for (const ferry_impl_reduction *each = list; each->name; record += slot_bytes(each++)) {
        move(each->outputs.variable, record, each->outputs.size * (size_t)each->length, packs);
        for (int axis = 0; axis < each->outputs.locations; axis++)
            move(each->outputs.location[axis], &((located_value *)(void *)record)->location[axis],
                 sizeof(int64_t), packs);
    }
}

static ferry_status measure_record(record_layout *layout) {
    for (const ferry_impl_reduction *each = layout->list; each->name; each++) {
        if (each->length < 0 || (each->length > 0 && !each->outputs.variable))
            return FERRY_FAIL(
                FERRY_ERR_ARGUMENT,
                "the array '%s' is NULL or has a negative length (%lld); give it elements",
                each->name, (long long)each->length);
        if ((uint64_t)each->length > INT_MAX / each->size ||
            (layout->bytes += slot_bytes(each)) > INT_MAX)
            return FERRY_FAIL(FERRY_ERR_LIMIT,
                              "with '%s' an all-reduce exceeds 2 GiB; reduce it in pieces",
                              each->name);
    }
    return FERRY_OK;
}

static ferry_status reduce_record(MPI_Comm comm, record_layout *layout, unsigned char *record) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    FERRY_TRY_MPI(MPI_Type_contiguous((int)layout->bytes, MPI_BYTE, &type));
    int code = MPI_Type_commit(&type);
    if (code == MPI_SUCCESS) code = MPI_Type_set_attr(type, layout_key, layout);
    if (code == MPI_SUCCESS)
        code = MPI_Allreduce(MPI_IN_PLACE, record, 1, type, join_operation, comm);
    MPI_Type_free(&type);
    return ferry_impl_mpi_status(code);
}

// `record` has room for three.
static ferry_status reduce_variables(MPI_Comm comm, record_layout *layout, unsigned char *record) {
    layout->left = record + layout->bytes;
    layout->right = layout->left + layout->bytes;
    memset(record, 0, layout->bytes);
    move_variables(layout->list, record, true);
    FERRY_TRY(reduce_record(comm, layout, record));
    move_variables(layout->list, record, false);
    return FERRY_OK;
}

ferry_status ferry_impl_all_reduce(MPI_Comm comm, const ferry_impl_reduction *list) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    FERRY_TRY(ferry_impl_mpi_check(comm));
    pthread_once(&once, create_operation);
    record_layout layout = {.list = list};
    FERRY_TRY(measure_record(&layout));
    if (layout.bytes == 0) return FERRY_OK;

    _Alignas(RECORD_ALIGNMENT) unsigned char small[3 * LARGEST_SMALL_RECORD];
    if (layout.bytes <= LARGEST_SMALL_RECORD) return reduce_variables(comm, &layout, small);

    // A rank that gave up alone would leave the others waiting.
    unsigned char *large = aligned_alloc(RECORD_ALIGNMENT, 3 * layout.bytes);
    ferry_status status = ferry_mpi_agree(
        comm, large ? FERRY_OK
                    : FERRY_FAIL(FERRY_ERR_NOMEM,
                                 "the host has no room to reduce %zu bytes; reduce them in pieces",
                                 layout.bytes));
    if (status == FERRY_OK && large) status = reduce_variables(comm, &layout, large);
    free(large);
    return status;
}
