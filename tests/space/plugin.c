// Somebody else's library with a target region. The tests build it for several targets.
int plugin_square(int value) {
#pragma omp target map(tofrom : value)
    value *= value;
    return value;
}
