// Bodies that a library tuned on triad gets wrong: narrow elements, a short inner range, another
// layout, many views and many registers.
#include "bench/bodies.h"
#include "bench/bench.h"

typedef FERRY_VIEW(float, 1) floats;
typedef FERRY_VIEW(uint8_t, 1) bytes;
typedef FERRY_VIEW(double, 1) vector;
typedef FERRY_VIEW(double, 2) matrix;

// Each body's views wrap the arrays that its baseline gets.
typedef struct {
    body_arrays raw;
    ferry_space space;
    int element_size, outputs, arrays;
    int64_t length; // Of each array.
    floats f[3];
    bytes b[3];
    vector v[MOST_ARRAYS];
    matrix m[2];
} body;

static void float_triad(void *data) {
    const body *s = data;
    const floats to = s->f[0], x = s->f[1], y = s->f[2];
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(to, i) = FERRY_AT(x, i) + FLOAT_SCALAR * FERRY_AT(y, i);
    }
}

static void float_dot(void *data) {
    body *s = data;
    const floats x = s->f[1], y = s->f[2];
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(sum)) {
        sum += FERRY_AT(x, i) * FERRY_AT(y, i);
    }
    s->raw.sum = sum;
}

static void byte_add(void *data) {
    const body *s = data;
    const bytes to = s->b[0], x = s->b[1], y = s->b[2];
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(to, i) = (uint8_t)(FERRY_AT(x, i) + FERRY_AT(y, i));
    }
}

static void byte_count(void *data) {
    body *s = data;
    const bytes x = s->b[1];
    int64_t count = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_SUM(count)) {
        count += FERRY_AT(x, i) > BRIGHT_BYTE;
    }
    s->raw.sum = (double)count;
}

static void n_by_3(void *data) {
    const body *s = data;
    const matrix velocity = s->m[0], force = s->m[1];
    const vector inverse_mass = s->v[2];
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n), FERRY_RANGE(axis, 0, 3)) {
        FERRY_AT(velocity, i, axis) += FERRY_AT(force, i, axis) * FERRY_AT(inverse_mass, i);
    }
}

static void column_major(void *data) {
    const body *s = data;
    const matrix to = s->m[0], from = s->m[1];
    const int64_t last = s->raw.n - 1;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(j, 1, last), FERRY_RANGE(i, 1, last)) {
        FERRY_AT(to, i, j) = 0.25 * (FERRY_AT(from, i - 1, j) + FERRY_AT(from, i + 1, j) +
                                     FERRY_AT(from, i, j - 1) + FERRY_AT(from, i, j + 1));
    }
}

static void twenty_views(void *data) {
    const body *s = data;
    const vector *v = s->v;
    const vector w0 = v[0], w1 = v[1], w2 = v[2], w3 = v[3], a0 = v[4], a1 = v[5], a2 = v[6],
                 a3 = v[7], b0 = v[8], b1 = v[9], b2 = v[10], b3 = v[11], c0 = v[12], c1 = v[13],
                 c2 = v[14], c3 = v[15], d0 = v[16], d1 = v[17], d2 = v[18], d3 = v[19];
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        const double in[MIXED_INPUTS] = {
            FERRY_AT(a0, i), FERRY_AT(a1, i), FERRY_AT(a2, i), FERRY_AT(a3, i),
            FERRY_AT(b0, i), FERRY_AT(b1, i), FERRY_AT(b2, i), FERRY_AT(b3, i),
            FERRY_AT(c0, i), FERRY_AT(c1, i), FERRY_AT(c2, i), FERRY_AT(c3, i),
            FERRY_AT(d0, i), FERRY_AT(d1, i), FERRY_AT(d2, i), FERRY_AT(d3, i)};
        double out[MIXED_OUTPUTS];
        bench_mix(out, in);
        FERRY_AT(w0, i) = out[0], FERRY_AT(w1, i) = out[1];
        FERRY_AT(w2, i) = out[2], FERRY_AT(w3, i) = out[3];
    }
}

static void many_registers(void *data) {
    const body *s = data;
    const vector to = s->v[0], from = s->v[1];
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->raw.n)) {
        FERRY_AT(to, i) = bench_solve(FERRY_AT(from, i));
    }
}

static void reset(void *data) {
    body *s = data;
    const int size = s->element_size;
    for (int64_t n = 0; n < s->arrays; n++) {
        void *array = s->raw.array[n];
        FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, s->length)) {
            const double value = bench_noise(i * MOST_ARRAYS + n);
            if (size == sizeof(uint8_t)) ((uint8_t *)array)[i] = (uint8_t)(256 * value);
            if (size == sizeof(float)) ((float *)array)[i] = (float)value;
            if (size == sizeof(double)) ((double *)array)[i] = value;
        }
    }
    s->raw.sum = 0;
}

static double digest(void *data) {
    const body *s = data;
    const int size = s->element_size;
    double total = s->raw.sum;
    for (int n = 0; n < s->outputs && s->raw.sum == 0; n++) {
        const void *array = s->raw.array[n];
        double sum = 0;
        FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, s->length), FERRY_SUM(sum)) {
            sum += bench_weight(i) * (size == sizeof(uint8_t) ? ((const uint8_t *)array)[i]
                                      : size == sizeof(float) ? ((const float *)array)[i]
                                                              : ((const double *)array)[i]);
        }
        total += (n + 1) * sum;
    }
    return total;
}

static void compare(body *s, const bench_case *cases) {
    for (; cases->name; cases++) {
        bench_case comparison = *cases;
        comparison.data = s;
        comparison.reset = reset;
        comparison.digest = digest;
        comparison.tolerance = s->element_size == sizeof(float) ? 1e-7 : 1e-11;
        comparison.bytes *= (double)s->length * s->element_size;
        bench_compare(&comparison);
    }
}

#define SIDES(name, library) \
    .ferry = (name), .host = {"OpenMP", openmp_##name}, .nvidia = BENCH_CUDA(library, cuda_##name)
#define PACKED(name) .tuned = BENCH_CUDA("CUDA", cuda_packed_##name)

// A case's `bytes` here counts the elements that it moves for each one of an array.
#define COMPARE(s, ...) compare(s, (const bench_case[]){__VA_ARGS__, {0}})

#define CREATE_ARRAYS(s, views)                                                 \
    for (int k = 0; k < (s)->arrays; k++) {                                     \
        app_check(FERRY_VIEW_CREATE(&(views)[k], (s)->space, "", (s)->length)); \
        (s)->raw.array[k] = (views)[k].data;                                    \
        (s)->element_size = sizeof *(views)[k].data;                            \
    }
#define DESTROY_ARRAYS(s, views) \
    for (int k = 0; k < (s)->arrays; k++) app_check(FERRY_VIEW_DESTROY(&(views)[k]))

static body body_of(const bench_setting *bench, int64_t n, int64_t length, int arrays) {
    return (body){
        .raw.n = n, .space = bench->space, .outputs = 1, .arrays = arrays, .length = length};
}

// 2^bits on a GPU, and half as many on the host.
static int64_t length_for(const bench_setting *bench, int bits) {
    return bench->quick ? 4000 : INT64_C(1) << (bits - bench->on_host);
}

static void compare_floats(const bench_setting *bench) {
    body s = body_of(bench, length_for(bench, 28), length_for(bench, 28), 3);
    CREATE_ARRAYS(&s, s.f);
    COMPARE(&s, {"float-triad", SIDES(float_triad, "CUDA"), PACKED(float_triad), .bytes = 3},
            {"float-dot", SIDES(float_dot, "CUB"), PACKED(float_dot), .bytes = 2});
    DESTROY_ARRAYS(&s, s.f);
}

static void compare_bytes(const bench_setting *bench) {
    body s = body_of(bench, length_for(bench, 30), length_for(bench, 30), 3);
    CREATE_ARRAYS(&s, s.b);
    COMPARE(&s, {"byte-add", SIDES(byte_add, "CUDA"), PACKED(byte_add), .bytes = 3},
            {"byte-count", SIDES(byte_count, "CUB"), PACKED(byte_count), .bytes = 1});
    DESTROY_ARRAYS(&s, s.b);
}

static void compare_short_rows(const bench_setting *bench) {
    const int64_t rows = length_for(bench, 25);
    body s = body_of(bench, rows, 3 * rows, 3);
    CREATE_ARRAYS(&s, s.v);
    for (int n = 0; n < 2; n++) app_check(FERRY_VIEW_WRAP(&s.m[n], s.space, s.v[n].data, rows, 3));
    COMPARE(&s, {"n-by-3", SIDES(n_by_3, "CUDA"), .bytes = 10.0 / 3});
    DESTROY_ARRAYS(&s, s.v);
}

static void compare_columns(const bench_setting *bench) {
    const int64_t side = bench->quick ? 70 : bench->on_host ? 8000 : 12000;
    body s = body_of(bench, side, side * side, 2);
    CREATE_ARRAYS(&s, s.v);
    for (int n = 0; n < 2; n++)
        app_check(FERRY_VIEW_WRAP(&s.m[n], s.space, s.v[n].data, side, side, FERRY_COLUMN_MAJOR));
    COMPARE(&s, {"column-major", SIDES(column_major, "CUDA"), .bytes = 2});
    DESTROY_ARRAYS(&s, s.v);
}

static void compare_heavy_bodies(const bench_setting *bench) {
    // A power of two would put all twenty streams in the same sets of a cache.
    const int64_t n = length_for(bench, 24) / 1000 * 1000;
    body s = body_of(bench, n, n, MOST_ARRAYS);
    s.outputs = MIXED_OUTPUTS;
    CREATE_ARRAYS(&s, s.v);
    COMPARE(&s, {"twenty-views", SIDES(twenty_views, "CUDA"), .bytes = MOST_ARRAYS},
            {"many-registers", SIDES(many_registers, "CUDA")});
    DESTROY_ARRAYS(&s, s.v);
}

BENCH_TOPIC(bodies, bench) {
    compare_floats(bench);
    compare_bytes(bench);
    compare_short_rows(bench);
    compare_columns(bench);
    compare_heavy_bodies(bench);
}
