// How the extents and options of FERRY_VIEW_CREATE and its relatives reach the library.
#ifndef FERRY_IMPL_VIEW_SHAPE_H
#define FERRY_IMPL_VIEW_SHAPE_H

#include <ferry/impl/view_access.h>

typedef enum {
    FERRY_IMPL_SHAPE_END,
    FERRY_IMPL_SHAPE_EXTENT,
    FERRY_IMPL_SHAPE_BOUNDS,
    FERRY_IMPL_SHAPE_ROW_MAJOR,
    FERRY_IMPL_SHAPE_COLUMN_MAJOR,
    FERRY_IMPL_SHAPE_PREFERRED,
    FERRY_IMPL_SHAPE_STRIDES,
    FERRY_IMPL_SHAPE_PADDED,
    FERRY_IMPL_SHAPE_PINNED,
    FERRY_IMPL_SHAPE_UNINITIALIZED,
    FERRY_IMPL_SHAPE_NOTHING,
} ferry_impl_shape_kind;

// One argument. A shape is an array of them that ends with FERRY_IMPL_SHAPE_END.
typedef struct {
    ferry_impl_shape_kind kind;
    int64_t begin; // Bounds only.
    int64_t value; // The extent, the end, the padding, or the number of strides.
    int64_t strides[FERRY_IMPL_MAX_RANK];
} ferry_impl_shape_item;

struct ferry_impl_view_option {
    ferry_impl_shape_item ferry_impl_item;
};

typedef struct {
    int64_t begin, end;
} ferry_impl_bounds;

static inline ferry_impl_shape_item ferry_impl_extent_item(int64_t extent) {
    return (ferry_impl_shape_item){FERRY_IMPL_SHAPE_EXTENT, 0, extent, {0}};
}

static inline ferry_impl_shape_item ferry_impl_bounds_item(ferry_impl_bounds bounds) {
    return (ferry_impl_shape_item){FERRY_IMPL_SHAPE_BOUNDS, bounds.begin, bounds.end, {0}};
}

static inline ferry_impl_shape_item ferry_impl_option_item(struct ferry_impl_view_option option) {
    ferry_impl_shape_item item = option.ferry_impl_item;
    if (item.kind == FERRY_IMPL_SHAPE_END) item.kind = FERRY_IMPL_SHAPE_NOTHING; // It was {0}.
    return item;
}

#define FERRY_IMPL_OPTION(kind, value, ...) \
    ((struct ferry_impl_view_option){{FERRY_IMPL_SHAPE_##kind, 0, value, {__VA_ARGS__}}})

// `x` as an int64_t, if it is an integer.
#define FERRY_IMPL_INTEGER(x) \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_IS_INDEX(x), "'" #x "' is not an integer"), (int64_t)(x))
#define FERRY_IMPL_INTEGER_ITEM(unused, remaining, x) FERRY_IMPL_INTEGER(x),

// clang-format off
#define FERRY_IMPL_SHAPE_ITEM(unused, remaining, x)                                              \
    FERRY_IMPL_BY_TYPE(x, FERRY_IMPL_CASE(struct ferry_impl_view_option, ferry_impl_option_item) \
                          FERRY_IMPL_CASE(ferry_impl_bounds, ferry_impl_bounds_item)             \
                          FERRY_IMPL_OTHERWISE(ferry_impl_extent_item))(x),
// clang-format on
#define FERRY_IMPL_SHAPE_ITEMS(...)                                                                \
    FERRY_IMPL_LIST(ferry_impl_shape_item, FERRY_IMPL_EACH(FERRY_IMPL_SHAPE_ITEM, ~, __VA_ARGS__){ \
                                               FERRY_IMPL_SHAPE_END, 0, 0, {0}})
#define FERRY_IMPL_COUNT_EXTENT(unused, remaining, x) \
    +!FERRY_IMPL_HAS_TYPE(x, struct ferry_impl_view_option)
#define FERRY_IMPL_AND_IS_SHAPE_ITEM(unused, remaining, x)      \
    &&(FERRY_IMPL_HAS_TYPE(x, struct ferry_impl_view_option) || \
       FERRY_IMPL_HAS_TYPE(x, ferry_impl_bounds) || FERRY_IMPL_IS_INTEGER(x))

#define FERRY_IMPL_SHAPE(view, ...)                                                      \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(*(view)) ==                                      \
                            0 FERRY_IMPL_EACH(FERRY_IMPL_COUNT_EXTENT, ~, __VA_ARGS__),  \
                        "give one extent for each axis of '" #view "'"),                 \
     FERRY_IMPL_REQUIRE(1 FERRY_IMPL_EACH(FERRY_IMPL_AND_IS_SHAPE_ITEM, ~, __VA_ARGS__), \
                        "an extent of '" #view "' is not an integer"),                   \
     FERRY_IMPL_SHAPE_ITEMS(__VA_ARGS__))

enum { FERRY_IMPL_MAX_OPTIONS = 4 }; // A layout, padding, pinned and uninitialised.

// Two arguments: the model's axes, and the options, of which the last is NOTHING.
#define FERRY_IMPL_LIKE(view, model, ...)                                                \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(*(view)) == FERRY_IMPL_RANK(model),              \
                        "'" #view "' and '" #model "' differ in rank"),                  \
     FERRY_IMPL_REQUIRE(FERRY_IMPL_COUNT(__VA_ARGS__) <= FERRY_IMPL_MAX_OPTIONS + 1,     \
                        "'" #view "' is given too many options"),                        \
     FERRY_IMPL_REQUIRE(0 FERRY_IMPL_EACH(FERRY_IMPL_COUNT_EXTENT, ~, __VA_ARGS__) == 0, \
                        "'" #view "' gets its extents from '" #model                     \
                        "'; only options may follow"),                                   \
     FERRY_IMPL_ADDRESS(model)->ferry_impl_axes),                                        \
        FERRY_IMPL_SHAPE_ITEMS(__VA_ARGS__)

// `pointer`, converted as if assigned to the view's `data`, so the compiler checks its type.
#define FERRY_IMPL_ELEMENTS(view, pointer) (*FERRY_IMPL_TEMPORARY(__typeof__((view).data), pointer))

FERRY_IMPL_API ferry_status ferry_impl_view_create(void *view, ferry_impl_view_type type,
                                                   ferry_space space, const char *label,
                                                   const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_view_create_like(void *view, ferry_impl_view_type type,
                                                        ferry_space space, const char *label,
                                                        const ferry_impl_axis *model,
                                                        const ferry_impl_shape_item *options);
FERRY_IMPL_API ferry_status ferry_impl_view_wrap(void *view, ferry_impl_view_type type,
                                                 ferry_space space, const void *data,
                                                 const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_view_resize(void *view, ferry_impl_view_type type,
                                                   const ferry_impl_shape_item *shape);
FERRY_IMPL_API ferry_status ferry_impl_view_destroy(void *view, ferry_impl_view_type type);
FERRY_IMPL_API const char *ferry_impl_view_label(uint64_t id);

#endif
