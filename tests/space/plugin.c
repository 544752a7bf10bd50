// Somebody else's library with a target region. The tests build it for several targets.
int plugin_square(int value) {
#ifdef WITHOUT_DEVICE_RUNTIME
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) map(tofrom : value)
#else
#pragma omp target map(tofrom : value)
#endif
    value *= value;
    return value;
}
