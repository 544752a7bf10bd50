#include <float.h>

#define REAL double
#define EPSILON DBL_EPSILON
#define TYPED(name) name##_double
#include "stream/run.h"
