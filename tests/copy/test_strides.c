// Copies and fills between random layouts, against a loop over the elements. Views are laid over
// arenas of random bytes, and whole arenas are compared, so a stray write shows too.
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum { RANK = 8 };

typedef struct {
    char bytes[3];
} three_bytes;
FERRY_DEFINE_VIEW(three_bytes);

typedef struct {
    double parts[6];
} six_doubles;
FERRY_DEFINE_VIEW(six_doubles);

typedef struct {
    int64_t extents[RANK], strides[RANK];
    int64_t first, end; // In elements from the start of the arena.
} layout;

typedef struct {
    FERRY_VIEW(char, 1) memory;
    FERRY_VIEW(char, 1) expected; // On the host.
} arena;

#define EIGHT(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]

// Defines copy_T, which fills from the arena's first element if `from_layout` is NULL.
#define DEFINE_COPY(T)                                                                            \
    static FERRY_VIEW(T, 8) lay_##T(const arena *over, const layout *as) {                        \
        FERRY_VIEW(T, 8) view;                                                                    \
        assert_ok(FERRY_VIEW_WRAP(&view, FERRY_VIEW_SPACE(over->memory),                          \
                                  (T *)(void *)over->memory.data + as->first, EIGHT(as->extents), \
                                  FERRY_STRIDES(EIGHT(as->strides))));                            \
        return view;                                                                              \
    }                                                                                             \
    static void copy_##T(const arena *to, const layout *to_layout, const arena *from,             \
                         const layout *from_layout) {                                             \
        assert_ok(from_layout                                                                     \
                      ? FERRY_COPY(lay_##T(to, to_layout), lay_##T(from, from_layout))            \
                      : FERRY_FILL(lay_##T(to, to_layout), *(T *)(void *)from->expected.data));   \
    }
DEFINE_COPY(char)
DEFINE_COPY(short)
DEFINE_COPY(three_bytes)
DEFINE_COPY(int)
DEFINE_COPY(int64_t)
DEFINE_COPY(six_doubles)

typedef struct {
    int64_t size;
    void (*copy)(const arena *, const layout *, const arena *, const layout *);
} element_type;

static const element_type types[] = {{1, copy_char}, {2, copy_short},   {3, copy_three_bytes},
                                     {4, copy_int},  {8, copy_int64_t}, {48, copy_six_doubles}};

static arena make_arena(ferry_space where, int64_t bytes, random_state *random) {
    arena made;
    bytes = (bytes + 15) / 8 * 8;
    assert_ok(FERRY_VIEW_CREATE(&made.memory, where, "arena", bytes, FERRY_UNINITIALIZED));
    assert_ok(FERRY_VIEW_CREATE(&made.expected, ferry_host_space(), "expected", bytes));
    for (int64_t byte = 0; byte < bytes; byte += 8)
        memcpy(made.expected.data + byte, &(uint64_t){random_bits(random)}, 8);
    assert_ok(FERRY_COPY(made.memory, made.expected));
    return made;
}

static void check_and_destroy(arena *checked) {
    FERRY_VIEW(char, 1) actual;
    assert_ok(FERRY_VIEW_CREATE_LIKE(&actual, ferry_host_space(), "actual", checked->memory));
    assert_ok(FERRY_COPY(actual, checked->memory));
    assert_true(memcmp(actual.data, checked->expected.data, (size_t)FERRY_VIEW_SIZE(actual)) == 0);
    assert_ok(FERRY_VIEW_DESTROY(&actual));
    assert_ok(FERRY_VIEW_DESTROY(&checked->memory));
    assert_ok(FERRY_VIEW_DESTROY(&checked->expected));
}

static void copy_elements(char *to, const layout *to_layout, const char *from,
                          const layout *from_layout, int axis, int64_t size) {
    while (axis < RANK && to_layout->extents[axis] == 1) axis++;
    if (axis == RANK) {
        memcpy(to + to_layout->first * size, from + from_layout->first * size, (size_t)size);
        return;
    }
    for (int64_t i = 0; i < to_layout->extents[axis]; i++)
        copy_elements(to + i * to_layout->strides[axis] * size, to_layout,
                      from + i * from_layout->strides[axis] * size, from_layout, axis + 1, size);
}

// A NULL `from_space` puts both views in one arena; a NULL `from_layout` fills.
static void check_copy(element_type type, ferry_space to_space, const layout *to_layout,
                       ferry_space from_space, const layout *from_layout, random_state *random) {
    const layout *source = from_layout ? from_layout : &(layout){.end = 1};
    const int64_t end = to_layout->end > source->end ? to_layout->end : source->end;
    arena to = make_arena(to_space, end * type.size, random);
    arena from = from_space ? make_arena(from_space, source->end * type.size, random) : to;
    type.copy(&to, to_layout, &from, from_layout);

    const size_t bytes = (size_t)FERRY_VIEW_SIZE(from.expected);
    char *before = memcpy(malloc(bytes), from.expected.data, bytes);
    copy_elements(to.expected.data, to_layout, before, source, 0, type.size);
    free(before);
    check_and_destroy(&to);
    if (from_space) check_and_destroy(&from);
}

static bool one_in(random_state *random, int odds) { return random_between(random, 1, odds) == 1; }

// Axes in a random order, now and then with gaps, reversed or, for a source, standing still.
static layout random_layout(const int64_t *extents, bool is_source, random_state *random) {
    layout made = {.first = random_between(random, 0, 5)};
    int order[RANK] = {7, 6, 5, 4, 3, 2, 1, 0};
    for (int place = one_in(random, 2) ? RANK - 1 : 0; place > 0; place--) {
        const int64_t other = random_between(random, 0, place);
        const int axis = order[other];
        order[other] = order[place];
        order[place] = axis;
    }
    int64_t span = 1;
    made.end = made.first + 1;
    for (int place = 0; place < RANK; place++) {
        const int axis = order[place];
        made.extents[axis] = extents[axis];
        if (is_source && one_in(random, 10)) continue;
        if (extents[axis] > 1 && one_in(random, 4)) span += random_between(random, 1, 3);
        const bool reversed = one_in(random, 6);
        made.strides[axis] = reversed ? -span : span;
        if (reversed) made.first += (extents[axis] - 1) * span;
        made.end += (extents[axis] - 1) * span;
        span *= extents[axis];
    }
    return made;
}

static layout shifted(layout original, int64_t elements) {
    original.first += elements;
    original.end += elements;
    return original;
}

// A second device, where there is one.
static ferry_space neighbour(void) {
    ferry_space other = space;
    if (strncmp(ferry_space_name(space), "emulated", 8) == 0)
        assert_ok(ferry_space_find("emulated:1", &other));
    return other;
}

static void check_every_route(element_type type, const layout *to, const layout *from,
                              random_state *random) {
    const ferry_space host = ferry_host_space();
    if (space != host) check_copy(type, space, to, host, from, random);
    if (space != host) check_copy(type, host, to, space, from, random);
    check_copy(type, space, to, neighbour(), from, random);
    check_copy(type, space, to, NULL, from, random);
    check_copy(type, space, to, host, NULL, random);
}

static void random_layouts_copy_fill_and_shift(void **state) {
    (void)state;
    random_state random = {2};
    for (int trial = 0; trial < 240; trial++) {
        int64_t extents[RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
        const int64_t rank = trial % RANK + 1;
        for (int64_t axis = RANK - rank; axis < RANK; axis++)
            extents[axis] = rank > 4 ? 2 : random_between(&random, 1, rank > 2 ? 5 : 40);
        const element_type type = types[random_between(&random, 0, 5)];
        const layout to = random_layout(extents, false, &random);
        const layout from = random_layout(extents, true, &random);
        check_every_route(type, &to, &from, &random);
        const layout moved = shifted(to, random_between(&random, 0, 12));
        check_copy(type, space, &to, NULL, &moved, &random);
        check_copy(type, space, &moved, NULL, &to, &random);
    }
}

static layout matrix(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride) {
    return (layout){{1, 1, 1, 1, 1, 1, rows, columns},
                    {0, 0, 0, 0, 0, 0, row_stride, column_stride},
                    0,
                    (rows - 1) * row_stride + (columns - 1) * column_stride + 1};
}

// Past the sizes at which threads take runs of elements, and the host's threads share the work.
static void odd_sized_transpositions_and_gaps(void **state) {
    (void)state;
    random_state random = {3};
    const layout rows = matrix(263, 259, 259, 1);
    const layout columns = matrix(263, 259, 1, 265);
    const layout spread = matrix(263, 259, 520, 2);
    for (int type = 0; type < 5; type++) {
        check_copy(types[type], space, &rows, space, &columns, &random);
        check_copy(types[type], space, &spread, space, &rows, &random);
    }
}

// Past the size of the staging buffers.
static void copies_of_several_chunks(void **state) {
    (void)state;
    random_state random = {4};
    const layout padded = matrix(301, 311, 313, 1);
    const layout columns = matrix(301, 311, 1, 302);
    check_every_route(types[5], &padded, &columns, &random);
    const layout long_rows = matrix(2, 90001, 90005, 1);
    const layout moved = shifted(long_rows, 3);
    check_copy(types[5], space, &long_rows, ferry_host_space(), &moved, &random);
    check_copy(types[5], space, &long_rows, NULL, &moved, &random);
    check_copy(types[5], space, &moved, NULL, &long_rows, &random);
}

static void one_plane_of_a_cube_touches_nothing_else(void **state) {
    (void)state;
    int values[512], result[512] = {0};
    for (int i = 0; i < 512; i++) values[i] = i + 1;
    FERRY_VIEW(int, 3) cube, host;
    FERRY_VIEW(int, 2) plane, host_plane;
    assert_ok(FERRY_VIEW_CREATE(&cube, space, "cube", 8, 8, 8));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), values, 8, 8, 8));
    assert_ok(FERRY_COPY(cube, host));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), result, 8, 8, 8));
    assert_ok(FERRY_SUBVIEW(&plane, cube, FERRY_ALL, FERRY_ALL, FERRY_INDEX(3)));
    assert_ok(FERRY_SUBVIEW(&host_plane, host, FERRY_ALL, FERRY_ALL, FERRY_INDEX(3)));
    assert_ok(FERRY_COPY(host_plane, plane));
    for (int i = 0; i < 512; i++) assert_int_equal(result[i], i % 8 == 3 ? i + 1 : 0);
    assert_ok(FERRY_VIEW_DESTROY(&cube));
}

static void refused_copies_write_nothing(void **state) {
    (void)state;
    int five[] = {1, 2, 3, 4, 5};
    FERRY_VIEW(int, 1) ten, host;
    assert_ok(FERRY_VIEW_CREATE(&ten, space, "ten", 10));
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), five, 5));
    assert_fails(FERRY_COPY(host, ten), FERRY_ERR_SHAPE,
                 "'ten' of 10 elements into '(wrapped)' of 5");
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), five, 10, FERRY_STRIDES(0)));
    assert_fails(FERRY_COPY(host, ten), FERRY_ERR_ARGUMENT, "stride 0");
    assert_memory_equal(five, ((int[]){1, 2, 3, 4, 5}), sizeof five);
    assert_ok(FERRY_FILL(host, 9));
    assert_memory_equal(five, ((int[]){9, 2, 3, 4, 5}), sizeof five);
    assert_ok(FERRY_VIEW_DESTROY(&ten));
}

SUITE_MAIN(cmocka_unit_test(random_layouts_copy_fill_and_shift),
           cmocka_unit_test(odd_sized_transpositions_and_gaps),
           cmocka_unit_test(copies_of_several_chunks),
           cmocka_unit_test(one_plane_of_a_cube_touches_nothing_else),
           cmocka_unit_test(refused_copies_write_nothing))
