// One small use of each part of Ferry, for the stress tests to repeat under hard conditions.
// Nothing here asserts, so any thread may call it.
#ifndef FERRY_TESTS_TASKS_H
#define FERRY_TESTS_TASKS_H

#include "support/support.h"

enum { TASK_LENGTH = 3000, TASK_KEYS = 500 };

typedef FERRY_VIEW(int64_t, 1) integers;

// All that a task may change.
typedef struct {
    ferry_space space;
    integers in; // Random numbers below TASK_KEYS.
    integers out;
    int64_t answer;
} task_data;

// A task that fails leaves its data as they were.
typedef struct {
    const char *name;
    ferry_status (*run)(task_data *data);
} task;

enum { TASK_COUNT = 25 };
extern const task tasks[TASK_COUNT];

// Neither these nor the digest launch anything, so a task finds Ferry as cold as they did.
ferry_status task_data_create(task_data *data, ferry_space where, uint64_t seed);
void task_data_destroy(task_data *data);
uint64_t task_data_digest(const task_data *data);

// Runs a task on fresh data, and gives their digest. If it fails, prints why and gives 0.
uint64_t task_outcome(const task *which, ferry_space where, uint64_t seed);

// The outcome on the serial space, which the other suites check against plain C.
uint64_t expected_outcome(const task *which, uint64_t seed);

// After this, a failed launch is reported by launch_status() on its own thread, once.
void keep_launch_errors(void);
ferry_status launch_status(void);

#endif
