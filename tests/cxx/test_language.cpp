// Templates, lambdas, classes and the standard library around Ferry's loops, and inside them.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <ferry/cuda.h>

#include "library.h"
#include "support/support.h"

namespace {
constexpr int64_t count = 1000;

template <class T> class owned {
  public:
    explicit owned(int64_t length) { assert_ok(FERRY_VIEW_CREATE(&view, space, "owned", length)); }
    owned(const owned &) = delete;
    owned &operator=(const owned &) = delete;
    ~owned() { FERRY_VIEW_DESTROY(&view); }

    template <class Function> void generate(Function value_at) {
        const auto elements = view;
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(elements, 0))) {
            FERRY_AT(elements, i) = static_cast<T>(value_at(i));
        }
    }

    FERRY_VIEW(T, 1) view{};
};

template <class T> T sum_of(const FERRY_VIEW(T, 1) &values) {
    T sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(values, 0)), FERRY_SUM(sum)) {
        sum += FERRY_AT(values, i);
    }
    return sum;
}

template <int n> constexpr double power(double x) {
    if constexpr (n == 0)
        return 1;
    else
        return x * power<n - 1>(x);
}

struct point {
    double x, y;
    point operator+(const point &other) const { return {x + other.x, y + other.y}; }
    double length() const { return std::sqrt(x * x + y * y); }
};

void add_points(point *left, const point *right) { *left = *left + *right; }

void templates_launch_for_each_type(void **) {
    owned<int> integers(count);
    owned<double> reals(count);
    const double scale = 0.5;
    integers.generate([](int64_t i) { return i % 10; });
    reals.generate([scale](int64_t i) { return scale * power<2>(static_cast<double>(i % 4)); });
    assert_int_equal(sum_of(integers.view), 4500);
    assert_true(sum_of(reals.view) == 1750);
}

void bodies_use_classes_and_lambdas(void **) {
    static constexpr std::array<double, 3> weights = {1, 2, 3};
    const std::array<point, 2> corners = {{{3, 4}, {6, 8}}};
    double sum;
    point total;
    const auto launch = [&] {
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_SUM(sum),
                              FERRY_REDUCER(total, add_points, {0, 0})) {
            const auto add = [&](double term) { sum += term; };
            for (const point &corner : corners) add(corner.length());
            add(std::max(weights[static_cast<size_t>(i % 2)], 1.5));
            total = total + corners[0];
        }
    };
    launch();
    assert_true(sum == 15 * count + 1.75 * count);
    assert_true(total.x == 3 * count && total.y == 4 * count);
}

// Clang captures none of these, because they are constants.
void static_constants_keep_their_values(void **) {
    static constexpr double table[] = {1, 2}, least = 1.5;
    static constexpr point corner = {3, 4};
    double sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_SUM(sum)) {
        sum += std::max(table[i % 2], least) + corner.length();
    }
    assert_true(sum == 6.75 * count);
}

namespace settings {
double step = 1;
double scaled(double x) { return step * x; }
} // namespace settings

void a_helper_sees_a_variable_of_a_namespace(void **) {
    for (const double step : {0.25, 2.0}) {
        settings::step = step;
        double sum;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_SUM(sum)) {
            sum += settings::scaled(1);
        }
        assert_true(sum == step * count);
    }
}

void views_have_one_layout_in_both_languages(void **) {
    simulation state;
    assert_ok(simulation_create(&state, space));
    assert_int_equal(sizeof state, simulation_size());
    assert_true(state.tag == 's' && state.steps == 7);
    const auto particles = state.particles;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, FERRY_BEGIN(particles, 1), 0)) {
        FERRY_AT(particles, 2, j).mass *= 10;
    }
    assert_true(total_mass(space, FERRY_CONST(particles)) == 84);
    assert_ok(FERRY_VIEW_DESTROY(&state.particles));
}

// C++ ends a temporary with its statement, where C keeps it for the block.
void options_and_locations_outlive_their_statements(void **) {
    std::vector<double> values = {3, 0, 9, 0, 1, 0};
    const ferry_view_option alternate = FERRY_STRIDES(2);
    FERRY_VIEW(double, 1) host;
    assert_ok(
        FERRY_VIEW_WRAP(&host, ferry_host_space(), values.data(), values.size() / 2, alternate));
    owned<double> copy(3);
    assert_ok(FERRY_COPY(copy.view, host));
    const auto view = copy.view;
    double peak, exact;
    int64_t where;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_MAX_LOC(peak, where),
                          FERRY_EXACT_SUM(exact)) {
        peak = std::fmax(peak, FERRY_AT(view, i));
        FERRY_EXACT_ADD(exact, FERRY_AT(view, i));
        FERRY_ASSERT(i < 3, "index %d of %f", static_cast<int>(i), peak);
    }
    assert_true(peak == 9 && where == 1 && exact == 13);
    assert_ok(FERRY_FILL(view, where));
    assert_true(sum_of(view) == 3);
}

void a_host_pointer_is_named_in_its_error(void **) {
    if (!__has_attribute(ferry_impl_plugin) || space_is("host") || space_is("serial"))
        skip_because("the host can follow any pointer");
    std::vector<double> values(count);
    double *const elements = values.data();
    record_launch_errors();
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, count)) elements[i] = 1;
    assert_launch_failed(FERRY_ERR_SPACE, "'elements'");
}

template <class T> __global__ void count_threads(T *total, T most) {
    __shared__ int step;
    if (threadIdx.x == 0) step = 2;
    __syncthreads();
    atomicAdd(total, min(static_cast<T>(step), most));
}

void cuda_kernels_may_be_templates(void **) {
    owned<int> total(1);
    FERRY_CUDA_LAUNCH(count_threads<int>, 3, dim3(32, 2), 0, 0, total.view.data, 5);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    assert_int_equal(sum_of(total.view), 384);
}
} // namespace

SUITE_MAIN(cmocka_unit_test(templates_launch_for_each_type),
           cmocka_unit_test(bodies_use_classes_and_lambdas),
           cmocka_unit_test(static_constants_keep_their_values),
           cmocka_unit_test(a_helper_sees_a_variable_of_a_namespace),
           cmocka_unit_test(views_have_one_layout_in_both_languages),
           cmocka_unit_test(options_and_locations_outlive_their_statements),
           cmocka_unit_test(a_host_pointer_is_named_in_its_error),
           cmocka_unit_test(cuda_kernels_may_be_templates))
