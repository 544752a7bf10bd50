// A program's own functions keep their names in GPU passes, where Clang's <math.h> has namesakes.
#include <math.h>

#include <ferry.h>

static double norm(double x, double y) { return sqrt(x * x + y * y); }
static float powi(float x) { return x * x; }

double longest(ferry_space space, const double *lengths, int count) {
    double peak = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, count), FERRY_MAX(peak)) {
        peak = fmax(peak, norm(lengths[i], powi(2)));
    }
    return peak;
}
