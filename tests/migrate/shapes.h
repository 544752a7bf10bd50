// A type that only shapes.c completes.
#ifndef FERRY_TESTS_MIGRATE_SHAPES_H
#define FERRY_TESTS_MIGRATE_SHAPES_H

typedef struct outline outline;

// An outline whose points' coordinates add up to 21.
void *build_outline(void);

// Runs a kernel on `copy`, which is in the test's space.
double sum_of_coordinates(const outline *copy);

#endif
