// Keeps the file-scope variables that device code uses the same as the host's.
#ifndef FERRY_LIB_TOUCH_VARIABLES_H
#define FERRY_LIB_TOUCH_VARIABLES_H

#include "touch/slots.h"
#include "touch/uses.h"

// The mirrors that need a copy before or after a kernel.
typedef struct ferry_impl_mirror_list {
    struct ferry_impl_mirror_list *next;
    ferry_impl_mirror *mirror;
    bool is_stale, is_written;
} ferry_impl_mirror_list;

// Gathers what one kernel needs.
typedef struct {
    ferry_impl_running_code code;
    bool is_queued;
    uint64_t number; // 0 at first.
    ferry_impl_mirror_list *mirrors;
} ferry_impl_variable_plan;

// Adds all that the kernel reaches. It first shows each pointer or view in a variable to `check`,
// unless that is NULL.
ferry_status ferry_impl_plan_variables(ferry_impl_variable_plan *plan, ferry_impl_uses *kernel,
                                       ferry_impl_use_visitor *check, void *context);

// The kernel follows the host's pointer at `place`, which OpenMP maps to the device's memory.
ferry_status ferry_impl_plan_mapped_pointer(ferry_impl_variable_plan *plan,
                                            const ferry_impl_use *use, const unsigned char *place);

// Before the kernel. It leaves only the mirrors that the kernel may write.
ferry_status ferry_impl_send_variables(ferry_impl_variable_plan *plan);

// After the kernel has been given to the device. It waits for that kernel, and empties the list.
ferry_status ferry_impl_fetch_variables(ferry_impl_variable_plan *plan);

// Empties the list, if the kernel has failed or will not run.
void ferry_impl_abandon_variables(ferry_impl_variable_plan *plan);

#endif
