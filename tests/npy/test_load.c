// Loading files that NumPy wrote (see make_fixtures.py), and damaged ones.
#include <complex.h>
#include <math.h>

#include "files.h"

static void every_order_and_version_gives_the_same_table(void **state) {
    (void)state;
    const char *names[] = {"f8", "i4_fortran", "i2_big_v2", "f4_big_fortran_v3"};
    for (int n = 0; n < 4; n++) {
        double values[6];
        FERRY_VIEW(const double, 2) loaded;
        FERRY_VIEW(double, 2) host;
        assert_ok(FERRY_NPY_LOAD(&loaded, space, fixture(names[n])));
        assert_int_equal(FERRY_STRIDE(loaded, 0), n % 2 ? 1 : 3);
        assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), values, 2, 3));
        assert_ok(FERRY_COPY(host, loaded));
        for (int i = 0; i < 6; i++) assert_true(values[i] == i - 2);
        assert_ok(FERRY_VIEW_DESTROY(&loaded));
    }
    ferry_npy_info info;
    assert_ok(ferry_npy_query(fixture("f4_big_fortran_v3"), &info));
    assert_true(info.rank == 2 && info.extents[0] == 2 && info.extents[1] == 3);
    assert_true(info.column_major && info.kind == 'f' && info.element_size == 4);
}

static void unusual_elements_and_shapes_load(void **state) {
    (void)state;
    const ferry_space host = ferry_host_space();
    FERRY_VIEW(double complex, 1) waves;
    assert_ok(FERRY_NPY_LOAD(&waves, host, fixture("c8_big")));
    assert_true(waves.data[0] == 1 + 2 * I && waves.data[1] == -3.5 * I);
    assert_ok(FERRY_VIEW_DESTROY(&waves));

    FERRY_VIEW(float, 1) line;
    assert_ok(FERRY_NPY_LOAD(&line, host, fixture("f2")));
    assert_memory_equal(line.data, ((float[]){1.5F, -65504, 0x1p-24F, INFINITY}), 16);
    assert_true(isnan(line.data[4]));
    assert_ok(FERRY_VIEW_DESTROY(&line));
    assert_ok(FERRY_NPY_LOAD(&line, host, fixture("scalar")));
    assert_true(FERRY_VIEW_SIZE(line) == 1 && line.data[0] == 7);
    assert_ok(FERRY_VIEW_DESTROY(&line));

    FERRY_VIEW(double, 2) empty;
    assert_ok(FERRY_NPY_LOAD(&empty, space, fixture("empty")));
    assert_int_equal(FERRY_EXTENT(empty, 1), 1000000000000);
    assert_ok(FERRY_VIEW_DESTROY(&empty));
}

// A version 1 file whose data are the bytes 1 and 2.
static const char *with_header(const char *text) {
    small_file file;
    file.length = (size_t)snprintf(file.bytes, sizeof file.bytes, "\x93NUMPY\1%c%c%c%s\1\2", 0,
                                   (int)strlen(text), 0, text);
    write_small_file("made.npy", &file);
    return "made.npy";
}

static void other_writers_spellings_load(void **state) {
    (void)state;
    const char *headers[] = {
        "{\"shape\":(2,),\"fortran_order\":False,\"descr\":\"u1\"}",
        "{u'descr': u'|i1', u'fortran_order': True, u'shape': (2L,), }  \n",
        " { 'descr' : '=u1' ,\r\n\t'fortran_order' : False , 'shape' : ( 2 , ) } \n",
    };
    for (int h = 0; h < 3; h++) {
        FERRY_VIEW(int, 1) view;
        assert_ok(FERRY_NPY_LOAD(&view, ferry_host_space(), with_header(headers[h])));
        assert_true(FERRY_VIEW_SIZE(view) == 2 && view.data[0] == 1 && view.data[1] == 2);
        assert_ok(FERRY_VIEW_DESTROY(&view));
    }
    FERRY_VIEW(bool, 1) flags;
    assert_ok(FERRY_NPY_LOAD(&flags, ferry_host_space(),
                             with_header("{'descr':'|b1','fortran_order':False,'shape':(2,)}")));
    assert_memory_equal(flags.data, "\1\1", 2);
    assert_ok(FERRY_VIEW_DESTROY(&flags));
}

#define ASSERT_REFUSED(path, status, text)                              \
    do {                                                                \
        FERRY_VIEW(double, 1) view = {0};                               \
        assert_fails(FERRY_NPY_LOAD(&view, space, path), status, text); \
        assert_null(view.data);                                         \
    } while (0)
#define HEADER(descr, shape) "{'descr': '" descr "', 'fortran_order': False, 'shape': " shape "}"

static void damaged_headers_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {HEADER("<f8", "(1000000000000000,)"), "promises 8000000000000000 bytes"},
        {HEADER("<f8", "(4294967296, 4294967296)"), "more than 2^63 bytes"},
        {HEADER("<f8", "(0, 4294967296, 4294967296)"), "more than 2^63 bytes"},
        {HEADER("<f8", "(99999999999999999999,)"), "an extent"},
        {HEADER("<f8", "(-1,)"), "an extent"},
        {HEADER("|u1", "(2)"), "a comma"},
        {HEADER("|u1", "(1 2)"), "a comma"},
        {HEADER("|O", "(2,)"), "'|O' is not supported"},
        {HEADER("<U1", "(2,)"), "'<U1' is not supported"},
        {HEADER("<M8[s]", "(2,)"), "not supported"},
        {HEADER("<i3", "(2,)"), "not supported"},
        {HEADER("|V0", "(2,)"), "not supported"},
        {HEADER("", "(2,)"), "not supported"},
        {HEADER("|u1", "(2,)") "x", "only padding"},
        {"{'descr': '|u1', 'descr': '|u1', 'shape': (2,)}", "once"},
        {"{'descr': '|u1', 'shape': (2,), }", "'fortran_order'"},
        {"{'descr': '|u1", "closing quote"},
        {"", "expected '{'"},
    };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
        ASSERT_REFUSED(with_header(cases[c][0]), FERRY_ERR_FORMAT, cases[c][1]);
    ASSERT_REFUSED(with_header(HEADER("|u1", "(1,1,1,1,1,1,1,1,1)")), FERRY_ERR_SHAPE, "8 axes");
}

static void wrong_files_name_the_cause(void **state) {
    (void)state;
    ASSERT_REFUSED("absent.npy", FERRY_ERR_IO, "'absent.npy': No such file");
    ASSERT_REFUSED(".", FERRY_ERR_IO, "directory");
    ASSERT_REFUSED(fixture("f8"), FERRY_ERR_SHAPE, "rank is 2 but the view's is 1");
    ASSERT_REFUSED(fixture("c8_big"), FERRY_ERR_FORMAT, "complex");
    ASSERT_REFUSED(fixture("raw"), FERRY_ERR_FORMAT, "'V3' but the view's are 'f8'");
    ASSERT_REFUSED(fixture("structured"), FERRY_ERR_FORMAT, "structured");
    write_small_file("x", &(small_file){8, "PK\3\4...."});
    ASSERT_REFUSED("x", FERRY_ERR_FORMAT, "savez");
    write_small_file("x", &(small_file){12, "\x93NUMPY\4\0\0\0\0"});
    ASSERT_REFUSED("x", FERRY_ERR_FORMAT, "version is 4.0");
    write_small_file("x", &(small_file){12, "\x93NUMPY\2\0\xff\xff\xff\xff"});
    ASSERT_REFUSED("x", FERRY_ERR_FORMAT, "claims 4294967295 bytes");

    small_file cut = read_small_file(fixture("f2"));
    while (cut.length-- > 0) {
        write_small_file("cut.npy", &cut);
        ASSERT_REFUSED("cut.npy", FERRY_ERR_FORMAT, "cut.npy");
    }
}

SUITE_MAIN(cmocka_unit_test(every_order_and_version_gives_the_same_table),
           cmocka_unit_test(unusual_elements_and_shapes_load),
           TEST_IN_FOLDER(other_writers_spellings_load),
           TEST_IN_FOLDER(damaged_headers_name_the_cause),
           TEST_IN_FOLDER(wrong_files_name_the_cause))
