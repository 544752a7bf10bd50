// Gather, scatter, reverse and transpose, against serial loops.
#include "mirror.h"

static void gathers_by_the_sources_own_indices(void **state) {
    (void)state;
    EACH_TRIAL(round, 1, 8192) {
        const mirror in = mirror_create(&round, sizeof(record), 200);
        const mirror indices = mirror_create(&round, sizeof(int8_t), round.length);
        const mirror out = mirror_create(&round, sizeof(record), round.length);
        for (int64_t i = 0; i < round.length; i++) {
            ITEM(int8_t, indices, i) = (int8_t)random_between(&round.random, -100, 99);
            ITEM(record, out, i) = ITEM(record, in, ITEM(int8_t, indices, i) + 100);
        }
        mirror_send(indices);
        assert_ok(
            FERRY_GATHER(VIEW(record, out), VIEW_FROM(record, in, -100), VIEW(int8_t, indices)));
        assert_mirrored(in), assert_mirrored(indices), assert_mirrored(out);
    }
}

static void scatter_undoes_gather_in_place(void **state) {
    (void)state;
    EACH_TRIAL(round, 2, 8192) {
        const mirror array = mirror_create(&round, sizeof(uint64_t), round.length);
        const mirror indices = mirror_create(&round, sizeof(size_t), round.length);
        const mirror out = mirror_create(&round, sizeof(uint64_t), round.length + 3);
        for (int64_t i = 0; i < round.length; i++) {
            ITEM(size_t, indices, i) = (size_t)((i * 7919 + 1) % round.length);
            ITEM(uint64_t, out, (int64_t)ITEM(size_t, indices, i)) = ITEM(uint64_t, array, i);
        }
        mirror_send(indices);
        const FERRY_VIEW(uint64_t, 1) view = VIEW(uint64_t, array);
        assert_ok(FERRY_SCATTER(VIEW(uint64_t, out), view, VIEW(size_t, indices)));
        assert_ok(FERRY_GATHER(view, view, VIEW(size_t, indices)));
        assert_ok(FERRY_SCATTER(view, view, VIEW(size_t, indices)));
        assert_mirrored(array), assert_mirrored(indices), assert_mirrored(out);
    }
}

static void a_bad_index_is_named_and_nothing_is_written(void **state) {
    (void)state;
    trial round = {.random = {3}};
    const mirror in = mirror_create(&round, sizeof(int), 900),
                 out = mirror_create(&round, sizeof(int), 900);
    const mirror indices = mirror_create(&round, sizeof(int), 900),
                 starts = mirror_create(&round, sizeof(int), 701);
    for (int i = 0; i < 900; i++) ITEM(int, indices, i) = i == 750 ? -2 : i;
    mirror_send(indices);
    assert_fails(FERRY_GATHER(VIEW(int, out), VIEW(int, in), VIEW(int, indices)), FERRY_ERR_SHAPE,
                 "element 750 of");
    assert_contains(ferry_last_error(), "is -2, but the indices");
    assert_fails(FERRY_SCATTER(VIEW(int, out), VIEW(int, in), VIEW(unsigned, indices)),
                 FERRY_ERR_SHAPE, "is 4294967294");
    assert_fails(FERRY_BIN_SORT(VIEW(int, out), VIEW(int, starts), VIEW(int, indices)),
                 FERRY_ERR_SHAPE, "is 700, but the bins");
    assert_mirrored(in), assert_mirrored(out), assert_mirrored(indices), assert_mirrored(starts);
}

static void reverses_also_in_place(void **state) {
    (void)state;
    EACH_TRIAL(round, 4, 70001) {
        const mirror in = mirror_create(&round, sizeof(int32_t), round.length);
        const mirror out = mirror_create(&round, sizeof(int32_t), round.length);
        assert_ok(FERRY_REVERSE(VIEW(int32_t, out), VIEW(int32_t, in)));
        assert_ok(FERRY_REVERSE(VIEW(int32_t, in), VIEW(int32_t, in)));
        for (int64_t i = 0; i < round.length; i++)
            ITEM(int32_t, out, i) = ITEM(int32_t, in, round.length - 1 - i);
        for (int64_t i = 0; i < round.length; i++) ITEM(int32_t, in, i) = ITEM(int32_t, out, i);
        assert_mirrored(in), assert_mirrored(out);
    }
}

// Row-major in the array's elements, and so with a multiple of its stride.
static FERRY_VIEW(int32_t, 2) as_matrix(mirror array, int64_t rows, int64_t columns) {
    FERRY_VIEW(int32_t, 2) matrix;
    assert_ok(FERRY_VIEW_WRAP(&matrix, space, VIEW(int32_t, array).data, rows, columns,
                              FERRY_STRIDES(columns * array.stride, array.stride)));
    return matrix;
}

static void transposes_also_in_place(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{0, 5},   {1, 1},     {1, 70},   {33, 2},
                                        {64, 64}, {301, 259}, {128, 576}};
    trial round = {.random = {5}};
    for (size_t n = 0; n < sizeof shapes / sizeof *shapes; n++) {
        const int64_t rows = shapes[n][0], columns = shapes[n][1];
        const mirror in = mirror_create(&round, sizeof(int32_t), rows * columns);
        const mirror out = mirror_create(&round, sizeof(int32_t), rows * columns);
        assert_ok(FERRY_TRANSPOSE(as_matrix(out, columns, rows), as_matrix(in, rows, columns)));
        assert_ok(FERRY_TRANSPOSE(as_matrix(in, columns, rows), as_matrix(in, rows, columns)));
        assert_fails(FERRY_TRANSPOSE(as_matrix(out, 0, 1), as_matrix(in, rows, columns)),
                     FERRY_ERR_SHAPE, "and it is 0 x 1");
        for (int64_t i = 0; i < in.length; i++)
            ITEM(int32_t, out, i % columns * rows + i / columns) = ITEM(int32_t, in, i);
        for (int64_t i = 0; i < in.length; i++) ITEM(int32_t, in, i) = ITEM(int32_t, out, i);
        assert_mirrored(in), assert_mirrored(out);
    }
}

static void moves_eight_byte_elements_in_tiles(void **state) {
    (void)state;
    enum { ROWS = 333, COLUMNS = 201, LENGTH = ROWS * COLUMNS };
    trial round = {.random = {6}};
    const mirror in = mirror_create(&round, 8, LENGTH), out = mirror_create(&round, 8, LENGTH);
    FERRY_VIEW(int64_t, 2) from, to;
    assert_ok(FERRY_VIEW_WRAP(&from, space, VIEW(int64_t, in).data, ROWS, COLUMNS,
                              FERRY_STRIDES(COLUMNS * in.stride, in.stride)));
    assert_ok(FERRY_VIEW_WRAP(&to, space, VIEW(int64_t, out).data, COLUMNS, ROWS,
                              FERRY_STRIDES(ROWS * out.stride, out.stride)));
    assert_ok(FERRY_TRANSPOSE(to, from));
    assert_ok(FERRY_REVERSE(VIEW(int64_t, in), VIEW(int64_t, out)));
    for (int i = 0; i < LENGTH; i++)
        ITEM(int64_t, out, i % COLUMNS * ROWS + i / COLUMNS) = ITEM(int64_t, in, i);
    for (int i = 0; i < LENGTH; i++) ITEM(int64_t, in, i) = ITEM(int64_t, out, LENGTH - 1 - i);
    assert_mirrored(in), assert_mirrored(out);
}

SUITE_MAIN(cmocka_unit_test(moves_eight_byte_elements_in_tiles),
           cmocka_unit_test(gathers_by_the_sources_own_indices),
           cmocka_unit_test(scatter_undoes_gather_in_place),
           cmocka_unit_test(a_bad_index_is_named_and_nothing_is_written),
           cmocka_unit_test(reverses_also_in_place), cmocka_unit_test(transposes_also_in_place))
