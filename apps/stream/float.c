#include <float.h>

#define REAL float
#define EPSILON FLT_EPSILON
#define TYPED(name) name##_float
#include "stream/run.h"
