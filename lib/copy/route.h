// Choosing how a plan's bytes travel.
#ifndef FERRY_LIB_COPY_ROUTE_H
#define FERRY_LIB_COPY_ROUTE_H

#include "copy/plan.h"

// Carries out any plan, between any two spaces. Every copy goes through here.
ferry_status ferry_impl_plan_run(ferry_impl_plan plan);

#endif
