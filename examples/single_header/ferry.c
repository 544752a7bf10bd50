// The one file that a program adds to use the single header.
#define FERRY_IMPLEMENTATION
#define FERRY_WITH_HWLOC
#include "ferry.h"
