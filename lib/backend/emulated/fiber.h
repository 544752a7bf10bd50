// Fibers: calls with stacks of their own, which take turns on one thread.
#ifndef FERRY_LIB_FIBER_H
#define FERRY_LIB_FIBER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ferry_impl_fiber ferry_impl_fiber;

// A fiber that will call `run(context)` when it is first resumed, or NULL if memory ran out.
ferry_impl_fiber *ferry_impl_fiber_create(void (*run)(void *), void *context);

// Runs `fiber` until it yields or its call returns. Once that has returned, the fiber is gone.
void ferry_impl_fiber_resume(ferry_impl_fiber *fiber);

// Returns to whoever resumed `self`, the running fiber.
void ferry_impl_fiber_yield(ferry_impl_fiber *self);

bool ferry_impl_fiber_holds(ferry_impl_fiber *fiber, const void *address);

#endif
