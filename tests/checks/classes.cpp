// What the checks make of C++.
#include <array>
#include <utility>
#include <vector>

#include "cases.h"

struct counter {
    int value;
    void step() { value++; }
    int next() const { return value + 1; }
};

static void add_to(double &total, double term) { total += term; }
static void set(double &out, double value) { out = value; }
template <class Function> static void twice(Function call) { call(), call(); }

void lost_writes(ferry_space space, int n, const double *x, double &result) {
    double a = 0, b = 0, c = 0, d = 0, &alias = d;
    counter steps{0};
    pair both{}, other{};
    std::array<double, 4> table{};
    FOR(i) {
        result += x[i]; // error: 'result'
        add_to(a, x[i]); // error: 'a'
        const auto add = [&] { b += x[i]; };
        add(); // error: 'b'
        twice([&] { c++; }); // error: 'c'
        alias += 1; // error: 'd'
        steps.step(); // error: 'steps'
        both = other; // error: 'both'
        table[i % 4] += 1; // error: 'table'
        if (x[i] < 0) break; // error: 'break'
    }
    use(both.a);
}

template <class T> T total_of(ferry_space space, int n, const T *x) {
    T sum = 0;
    FOR(i) sum += x[i]; // error: 'sum'
    return sum;
}
template float total_of(ferry_space, int, const float *);

struct model {
    double scale;
    std::vector<double> weights;

    void apply(ferry_space space, int n, double *y) const {
        const std::vector<double> copy = weights;
        const auto by_reference = [&](int64_t i) { return y[i]; };
        FOR(i) {
            y[i] = scale; // error: 'scale' is reached through 'this'
            y[i] = copy[0]; // error: 'copy' is not trivially copyable
            y[i] = by_reference(i); // error: 'by_reference' holds references
        }
    }
};

CASE(accepted) {
    double t = 0, u = 0, work[4] = {};
    std::array<double, 4> own{};
    const counter steps{0};
    pair both{};
    const auto scaled = [n](double value) { return n * value; };
    FOR(i) {
        set(t, x[i]);
        u = 1;
        std::swap(t, u);
        for (double &each : work) each = t;
        for (int k = 0; k < 4; k++) own[k] = work[k];
        for (const double each : own)
            if (each < 0) break;
        both = pair{t, u};
        if (const int next = steps.next(); next > 0) y[i] = scaled(both.a) + own[i % 4];
        auto count = [t]() mutable { return ++t; };
        y[i] += count();
    }
}
