#include "elsewhere.h"

#include <ferry.h>

FERRY_BEGIN_DEVICE_CODE
int cube_elsewhere(int x) { return x * x * x; }
FERRY_END_DEVICE_CODE
