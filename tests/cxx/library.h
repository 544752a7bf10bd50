// The header of a C library that holds views, as a C++ program would find it.
#ifndef FERRY_TESTS_CXX_LIBRARY_H
#define FERRY_TESTS_CXX_LIBRARY_H

#ifdef __cplusplus
extern "C" {
#endif

#include <ferry.h>

typedef struct {
    float mass, charge;
} particle;
FERRY_DEFINE_VIEW(particle);

typedef struct {
    char tag;
    FERRY_VIEW(particle, 2) particles;
    FERRY_PAIR(int, 1) counts;
    int steps;
} simulation;

// Gives each particle the mass of its row plus one.
ferry_status simulation_create(simulation *made, ferry_space space);
size_t simulation_size(void);
double total_mass(ferry_space space, FERRY_VIEW(const particle, 2) particles);

#ifdef __cplusplus
}
#endif

#endif
