// Ferry's side of loops/loops.h: plain loops over views, with no tuning clause.
#include "bench/loops/loops.h"
#include "bench/bench.h"

typedef struct {
    char kind; // 'f', 'i' or 'u'.
    int size;
    loop_contents contents;
    int64_t length;
} field;

// `views` is the code_fields, which wrap the arrays that the baselines get.
typedef struct {
    loop_arrays raw;
    ferry_space space;
    const void *views;
    field fields[MOST_FIELDS];
    FERRY_VIEW(uint8_t, 1) storage[MOST_FIELDS];
    int count;
} loop_data;

static void *add_field(loop_data *data, field shape, int rank, const int64_t *extents) {
    shape.length = 1;
    for (int axis = 0; axis < rank; axis++) shape.length *= extents[axis];
    const int n = data->count++;
    data->fields[n] = shape;
    app_check(
        FERRY_VIEW_CREATE(&data->storage[n], data->space, "field", shape.length * shape.size));
    return data->raw.array[n] = data->storage[n].data;
}

#define RANK_OF(...) RANK_OF_(__VA_ARGS__, 4, 3, 2, 1, ~)
#define RANK_OF_(a, b, c, d, rank, ...) rank
#define VIEW_MEMBER(type, name, contents, ...) FERRY_VIEW(type, RANK_OF(__VA_ARGS__)) name;
#define VIEW_CREATE(type, name, start, ...)                                            \
    type *const name =                                                                 \
        add_field(data,                                                                \
                  (field){_Generic((type)0, int32_t: 'i', uint8_t: 'u', default: 'f'), \
                          sizeof(type), start, 0},                                     \
                  RANK_OF(__VA_ARGS__), (const int64_t[]){__VA_ARGS__});               \
    app_check(FERRY_VIEW_WRAP(&f.name, data->space, name, __VA_ARGS__));
#define FIELDS(code)                                      \
    typedef struct {                                      \
        int64_t n;                                        \
        code##_FIELDS(VIEW_MEMBER)                        \
    } code##_fields;                                      \
    static code##_fields create_##code(loop_data *data) { \
        const int64_t n = data->raw.n;                    \
        code##_fields f = {.n = n};                       \
        code##_FIELDS(VIEW_CREATE) return f;              \
    }

typedef int64_t loop_index;
#define BODY static inline __attribute__((always_inline))
#define READ(element) (element)
#define ADD_ATOMICALLY(element, term) FERRY_ATOMIC_ADD(&(element), term)
#define AT1(f, array, i) FERRY_AT((f).array, i)
#define AT2(f, array, i, j) FERRY_AT((f).array, i, j)
#define AT3(f, array, i, j, k) FERRY_AT((f).array, i, j, k)
#define ROW(f, array, i, k, width) AT2(f, array, i, k)
#define PLANE AT3

static ferry_space space;

#define EACH_1D(code, body)                                 \
    static void each_##body(const code##_fields f) {        \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, f.n)) { \
            body(f, i);                                     \
        }                                                   \
    }
#define EACH_2D(code, body, begin, end)                                                     \
    static void each_##body(const code##_fields f) {                                        \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, begin, end), FERRY_RANGE(j, begin, end)) { \
            body(f, i, j);                                                                  \
        }                                                                                   \
    }
#define EACH_3D(code, body, begin, end)                                                   \
    static void each_##body(const code##_fields f) {                                      \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, begin, end), FERRY_RANGE(j, begin, end), \
                           FERRY_RANGE(k, begin, end)) {                                  \
            body(f, i, j, k);                                                             \
        }                                                                                 \
    }
#define SUM_1D(code, body)                                                     \
    static double each_##body(const code##_fields f) {                         \
        double sum;                                                            \
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, f.n), FERRY_SUM(sum)) { \
            sum += body(f, i);                                                 \
        }                                                                      \
        return sum;                                                            \
    }
#define MIN_2D(code, body, begin, end)                                                       \
    static double each_##body(const code##_fields f) {                                       \
        double least;                                                                        \
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, begin, end), FERRY_RANGE(j, begin, end), \
                              FERRY_MIN(least)) {                                            \
            least = fmin(least, body(f, i, j));                                              \
        }                                                                                    \
        return least;                                                                        \
    }
#define CASE(code, value)                                                           \
    static void run_##code(void *data) {                                            \
        const code##_fields f = *(const code##_fields *)((loop_data *)data)->views; \
        ((loop_data *)data)->raw.result = (value);                                  \
    }

#include "bench/loops/grids.h"
#include "bench/loops/lists.h"

// Sets each `to` of a box to the sum of `term` over `length` values of `m`.
#define CONTRACT(depth, height, width, to, length, term)                      \
    FERRY_TEAM_FOR(team, FERRY_RANGE(i, 0, depth), FERRY_RANGE(j, 0, height), \
                   FERRY_RANGE(k, 0, width)) {                                \
        double sum = 0;                                                       \
        for (int m = 0; m < (length); m++) sum += (term);                     \
        to;                                                                   \
    }                                                                         \
    ferry_team_barrier(team)

static void apply_mass(const mass_fields f) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(e, 0, f.n), FERRY_TEAM(team),
                         FERRY_SCRATCH(double, basis, POINTS, NODES),
                         FERRY_SCRATCH(double, a, POINTS, POINTS, POINTS),
                         FERRY_SCRATCH(double, b, POINTS, POINTS, POINTS)) {
        FERRY_TEAM_FOR(team, FERRY_RANGE(q, 0, POINTS), FERRY_RANGE(d, 0, NODES)) {
            FERRY_AT(basis, q, d) = FERRY_AT(f.basis, q, d);
        }
        CONTRACT(NODES, NODES, NODES, FERRY_AT(a, i, j, k) = sum, 1, FERRY_AT(f.x, e, i, j, k));
        CONTRACT(NODES, NODES, POINTS, FERRY_AT(b, i, j, k) = sum, NODES,
                 FERRY_AT(a, i, j, m) * FERRY_AT(basis, k, m));
        CONTRACT(NODES, POINTS, POINTS, FERRY_AT(a, i, j, k) = sum, NODES,
                 FERRY_AT(b, i, m, k) * FERRY_AT(basis, j, m));
        CONTRACT(POINTS, POINTS, POINTS,
                 FERRY_AT(b, i, j, k) = sum * FERRY_AT(f.weight, e, i, j, k), NODES,
                 FERRY_AT(a, m, j, k) * FERRY_AT(basis, i, m));
        CONTRACT(POINTS, POINTS, NODES, FERRY_AT(a, i, j, k) = sum, POINTS,
                 FERRY_AT(b, i, j, m) * FERRY_AT(basis, m, k));
        CONTRACT(POINTS, NODES, NODES, FERRY_AT(b, i, j, k) = sum, POINTS,
                 FERRY_AT(a, i, m, k) * FERRY_AT(basis, m, j));
        CONTRACT(NODES, NODES, NODES, FERRY_AT(f.y, e, i, j, k) += sum, POINTS,
                 FERRY_AT(b, m, j, k) * FERRY_AT(basis, m, i));
    }
}
CASE(mass, (apply_mass(f), 0))

static int32_t list_negatives(const compact_fields f) {
    int32_t count;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, f.n), FERRY_SUM(count), FERRY_FINAL(final)) {
        if (FERRY_AT(f.x, i) < 0) {
            if (final) FERRY_AT(f.list, count) = (int32_t)i;
            count++;
        }
    }
    return count;
}
CASE(compact, list_negatives(f))

static double measure_points(const six_fields f) {
    double x_sum, x_least, x_most, y_sum, y_least, y_most;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, f.n), FERRY_SUM(x_sum), FERRY_MIN(x_least),
                          FERRY_MAX(x_most), FERRY_SUM(y_sum), FERRY_MIN(y_least),
                          FERRY_MAX(y_most)) {
        const double x = FERRY_AT(f.x, i), y = FERRY_AT(f.y, i);
        x_sum += x, x_least = x < x_least ? x : x_least, x_most = x > x_most ? x : x_most;
        y_sum += y, y_least = y < y_least ? y : y_least, y_most = y > y_most ? y : y_most;
    }
    return (x_sum + y_sum) / (double)f.n + x_least + x_most + y_least + y_most;
}
CASE(six, measure_points(f))

static double add_bytes(const bytes_fields f) {
    int64_t sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, f.n), FERRY_SUM(sum)) {
        sum += FERRY_AT(f.x, i);
    }
    return (double)sum;
}
CASE(bytes, add_bytes(f))

typedef struct {
    double least, most;
} bounds;

static void widen(bounds *left, const bounds *right) {
    if (right->least < left->least) left->least = right->least;
    if (right->most > left->most) left->most = right->most;
}

static double find_bounds(const interval_fields f) {
    bounds seen;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, f.n),
                          FERRY_REDUCER(seen, widen, {1e300, -1e300})) {
        widen(&seen, &(bounds){FERRY_AT(f.x, i), FERRY_AT(f.x, i)});
    }
    return seen.least + seen.most;
}
CASE(interval, find_bounds(f))

static void keep_later(int32_t *left, const int32_t *right) {
    if (*right >= 0) *left = *right;
}

static int32_t find_last_match(const last_match_fields f) {
    int32_t at;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, f.n), FERRY_REDUCER(at, keep_later, -1)) {
        if (FERRY_AT(f.x, i) > LAST_MATCH_THRESHOLD) at = (int32_t)i;
    }
    return at;
}
CASE(last_match, find_last_match(f))

static double starting_value(loop_contents contents, int64_t k, int64_t length, int64_t n,
                             double noise) {
    switch (contents) {
    case CENTRED:
        return 2 * noise - 1;
    case RISING:
        return 1 + (double)k / (double)(length - 1);
    case ANY_BYTE:
        return 256 * noise;
    case NEAR_INDEX:
        return (double)((k + (int64_t)(400 * noise)) % n);
    default:
        return 1 + noise;
    }
}

static void reset(void *data) {
    loop_data *loop = data;
    const int64_t n = loop->raw.n;
    for (int number = 0; number < loop->count; number++) {
        const field shape = loop->fields[number];
        void *const array = loop->raw.array[number];
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, 0, shape.length)) {
            const double value = starting_value(shape.contents, k, shape.length, n,
                                                bench_noise(k * MOST_FIELDS + number));
            if (shape.kind == 'u')
                ((uint8_t *)array)[k] = (uint8_t)value;
            else if (shape.kind == 'i')
                ((int32_t *)array)[k] = (int32_t)value;
            else if (shape.size == sizeof(float))
                ((float *)array)[k] = (float)value;
            else
                ((double *)array)[k] = value;
        }
    }
    loop->raw.result = 0;
}

// A loop that returns a result is judged by that too: it weighs as much as all the arrays.
static double digest(void *data) {
    const loop_data *loop = data;
    double total = 0;
    for (int number = 0; number < loop->count; number++) {
        const field shape = loop->fields[number];
        const void *const array = loop->raw.array[number];
        double sum;
        if (shape.kind == 'u') continue; // No loop writes bytes.
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(k, 0, shape.length), FERRY_SUM(sum)) {
            sum +=
                bench_weight(k) * fabs(shape.kind == 'i' ? (double)((const int32_t *)array)[k]
                                       : shape.size == sizeof(float) ? ((const float *)array)[k]
                                                                     : ((const double *)array)[k]);
        }
        total += (number + 1) * sum;
    }
    return (1 + total) * (loop->raw.result == 0 ? 1 : loop->raw.result);
}

static void compare_loop(loop_data *data, bench_case comparison) {
    const bool has_floats = data->fields[0].kind == 'f' && data->fields[0].size == sizeof(float);
    comparison.data = data;
    comparison.reset = reset;
    comparison.digest = digest;
    comparison.tolerance = has_floats ? 1e-7 : 1e-10;
    bench_compare(&comparison);
    for (int n = 0; n < data->count; n++) app_check(FERRY_VIEW_DESTROY(&data->storage[n]));
}

#define COMPARE(code, label, quick_n, host_n, gpu_n)                                             \
    if (bench_is_selected(label)) {                                                              \
        loop_data data = {.raw.n = bench->quick     ? (quick_n)                                  \
                                   : bench->on_host ? (host_n)                                   \
                                                    : (gpu_n),                                   \
                          .space = space = bench->space};                                        \
        const code##_fields views = create_##code(&data);                                        \
        data.views = &views;                                                                     \
        compare_loop(&data,                                                                      \
                     (bench_case){label, .ferry = run_##code, .host = {"OpenMP", openmp_##code}, \
                                  .nvidia = BENCH_CUDA("CUDA", cuda_##code)});                   \
    }

BENCH_TOPIC(loops, bench){KNOWN_LOOPS(COMPARE)} BENCH_TOPIC(others, bench) { OTHER_LOOPS(COMPARE) }
