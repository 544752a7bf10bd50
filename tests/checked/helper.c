#define FERRY_CHECKED
#include "others.h"

FERRY_BEGIN_DEVICE_CODE
int read_in_helper(integers from, int64_t index) { return FERRY_AT(from, index); }
FERRY_END_DEVICE_CODE
