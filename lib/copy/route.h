// Choosing how a plan's bytes travel.
#ifndef FERRY_LIB_COPY_ROUTE_H
#define FERRY_LIB_COPY_ROUTE_H

#include "copy/plan.h"

// Carries out any plan, between any two spaces. Every copy goes through here.
ferry_status ferry_impl_plan_run(ferry_impl_plan plan);

// The device that can carry out the plan with no work of the host's, or NULL. `is_pinned` is about
// an end on the host.
ferry_space ferry_impl_plan_device(ferry_impl_plan plan, bool is_pinned);

#endif
