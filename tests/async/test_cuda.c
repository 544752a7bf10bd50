// Ferry beside the CUDA runtime, a kernel of nvcc's, and cuBLAS.
#include <dlfcn.h>
#include <pthread.h>

#include "async/foreign.h"
#include "base/symbols.h"
#include "support/support.h"

typedef FERRY_VIEW(double, 1) reals;

enum { SIDE = 4096, COUNT = SIDE * SIDE };

static reals make(int64_t length, double value) {
    if (!space_is("nvidia")) skip_because("it needs an NVIDIA GPU");
    reals view = {0};
    assert_ok(FERRY_VIEW_CREATE(&view, space, "reals", length));
    assert_ok(FERRY_FILL(view, value));
    return view;
}

// It takes long enough for work that is not ordered after it to overtake it.
static void double_slowly(ferry_queue queue, reals view) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(view, 0)), FERRY_QUEUE(queue)) {
        for (volatile int n = 0; i == 0 && n < 200000; n++) {
        }
        FERRY_AT(view, i) *= 2;
    }
}

static double sum_of(reals view) {
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(view, 0)), FERRY_SUM(sum)) {
        sum += FERRY_AT(view, i);
    }
    return sum;
}

static void the_default_stream_is_ordered_both_ways(void **state) {
    (void)state;
    reals view = make(100, 1);
    double expected = 1;
    for (int round = 0; round < 3; round++) {
        foreign_add(view.data, 100, 1, NULL);
        assert_true(sum_of(view) == 100 * (expected + 1));
        FERRY_ASYNC(space) {
            double_slowly(NULL, view);
            foreign_add(view.data, 100, 3, NULL);
            FERRY_BATCH(space) {
                for (int n = 0; n < 3; n++) double_slowly(NULL, view);
            }
            expected = (2 * (expected + 1) + 3) * 8;
            assert_true(foreign_read(view.data) == expected);
        }
    }
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void a_queue_can_be_the_callers_stream(void **state) {
    (void)state;
    reals view = make(100, 1);
    void *stream = foreign_create_stream();
    ferry_queue queue = NULL;
    assert_ok(ferry_queue_wrap(&queue, space, stream));
    foreign_add(view.data, 100, 1, stream);
    double_slowly(queue, view);
    foreign_add(view.data, 100, 3, stream);
    assert_ok(ferry_queue_destroy(&queue));
    assert_true(sum_of(view) == 700);
    foreign_destroy_stream(stream);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    int (*dgemm)(void *handle, int, int, int m, int n, int k, const double *alpha, const double *a,
                 int, const double *b, int, const double *beta, double *c, int);
} cublas;

static void *open_cublas(void) {
    void *library = dlopen("libcublas.so.13", RTLD_NOW), *handle = NULL;
    if (!library) library = dlopen("libcublas.so.12", RTLD_NOW);
    if (!library || !space_is("nvidia")) skip_because("it needs cuBLAS and an NVIDIA GPU");
    assert_true(FERRY_BIND(library, "cublasCreate_v2", cublas.create) &&
                FERRY_BIND(library, "cublasDestroy_v2", cublas.destroy) &&
                FERRY_BIND(library, "cublasSetStream_v2", cublas.set_stream) &&
                FERRY_BIND(library, "cublasDgemm_v2", cublas.dgemm));
    assert_int_equal(cublas.create(&handle), 0);
    return handle;
}

static void square(void *handle, reals to, reals from) {
    assert_int_equal(cublas.dgemm(handle, 0, 0, SIDE, SIDE, SIDE, &(double){1}, from.data, SIDE,
                                  from.data, SIDE, &(double){0}, to.data, SIDE),
                     0);
}

static void cublas_needs_no_synchronisation(void **state) {
    (void)state;
    void *handle = open_cublas(), *stream = NULL;
    reals a = make(COUNT, 1), product = make(COUNT, 0);
    square(handle, product, a);
    assert_true(sum_of(product) == (double)COUNT * SIDE);
    FERRY_ASYNC(space) {
        double_slowly(NULL, a);
        square(handle, product, a);
        assert_true(sum_of(product) == 4.0 * COUNT * SIDE);
    }
    ferry_queue queue = NULL;
    assert_ok(ferry_queue_create(&queue));
    assert_ok(ferry_queue_stream(queue, space, &stream));
    assert_int_equal(cublas.set_stream(handle, stream), 0);
    double_slowly(queue, a);
    square(handle, product, a);
    assert_ok(ferry_queue_wait(queue));
    assert_true(sum_of(product) == 16.0 * COUNT * SIDE);
    assert_int_equal(cublas.destroy(handle), 0);
    assert_ok(ferry_queue_destroy(&queue));
    assert_ok(FERRY_VIEW_DESTROY(&a));
    assert_ok(FERRY_VIEW_DESTROY(&product));
}

static void *context_after_a_launch(void *view) {
    int (*current)(void **context) = NULL;
    void *context = view;
    FERRY_BIND(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent", current);
    if (sum_of(*(reals *)view) == 100) current(&context);
    return context;
}

static void a_thread_without_a_context_gets_none(void **state) {
    (void)state;
    reals view = make(100, 1);
    pthread_t thread;
    void *context = NULL;
    assert_int_equal(pthread_create(&thread, NULL, context_after_a_launch, &view), 0);
    pthread_join(thread, &context);
    assert_null(context);
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

SUITE_MAIN(cmocka_unit_test(the_default_stream_is_ordered_both_ways),
           cmocka_unit_test(a_queue_can_be_the_callers_stream),
           cmocka_unit_test(cublas_needs_no_synchronisation),
           cmocka_unit_test(a_thread_without_a_context_gets_none))
