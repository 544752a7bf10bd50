// Shorthand for the cases in this folder, which are compiled and never run.
#ifndef FERRY_TESTS_CHECKS_CASES_H
#define FERRY_TESTS_CHECKS_CASES_H

#include <ferry.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) void name(ferry_space space, int n, const double *x, double *y)
#define FOR(i) FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n))
#define SUM(i, s) FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(s))
#define SCAN(i, s) \
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, n), FERRY_SUM(s), FERRY_FINAL(is_final))
#define TEAMS(i) FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, n), FERRY_TEAM(team))
#define TEAM_FOR(k) FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, n))

typedef struct {
    double a, b;
} pair;

// Of another file.
void use(double value);
void look_at(const double *values);
void update(double *values);

#endif
