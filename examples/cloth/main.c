// Runs one stage of docs/porting-gradually.md beside the serial code, times both, and fails unless
// they agree. Its optional arguments are the nodes along a side, and the steps.
#include "cloth.h"

int main(int argc, char **argv) {
    const long side = argc > 1 ? strtol(argv[1], NULL, 10) : 12;
    const long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 20;
    EXPECT(side > 1 && side <= 10000 && steps > 0 && steps <= 1000000);
    cloth *expected = cloth_create((int)side), *c = cloth_create((int)side);
    ferry_timer timer = ferry_timer_start();
    const double expected_peak = simulate_serial(expected, (int)steps);
    const double serial_seconds = ferry_timer_seconds(timer);

    check(ferry_init(NULL));
    timer = ferry_timer_start();
    const double peak = simulate(c, (int)steps);
    printf("%.3f ms a step on %s, and %.3f in serial; ",
           1e3 * ferry_timer_seconds(timer) / (double)steps,
           ferry_space_name(ferry_default_space()), 1e3 * serial_seconds / (double)steps);
    check(ferry_finalize());

    int wrong = 0;
    for (int i = 0; i < c->nodes; i++)
        wrong += !(square(add_scaled(c->position[i], -1, expected->position[i])) < 1e-12 &&
                   square(add_scaled(c->velocity[i], -1, expected->velocity[i])) < 1e-12);
    printf("%d nodes differ\n", wrong);
    EXPECT(fabs(peak - expected_peak) <= 1e-9 * expected_peak);
    cloth_destroy(expected);
    cloth_destroy(c);
    return wrong != 0;
}
