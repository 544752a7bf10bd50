#include "plugin/bodies.h"

SUITE_MAIN(BODY_TESTS)
