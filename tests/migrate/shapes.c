#include "shapes.h"

#include "originals.h"
#include "support/support.h"

struct outline {
    int count;
    double (*points)[2];
};

void *build_outline(void) {
    outline *shape = NEW(outline, 1);
    *shape = (outline){3, NEW(double, 6)};
    for (int c = 0; c < 6; c++) shape->points[c / 2][c % 2] = c + 1;
    return shape;
}

double sum_of_coordinates(const outline *copy) {
    double sum;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(p, 0, 3), FERRY_SUM(sum)) {
        if (p < copy->count) sum += copy->points[p][0] + copy->points[p][1];
    }
    return sum;
}
