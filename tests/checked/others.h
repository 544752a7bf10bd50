// Code in other files, which are not all compiled alike.
#ifndef FERRY_TESTS_CHECKED_OTHERS_H
#define FERRY_TESTS_CHECKED_OTHERS_H

#include <ferry.h>

typedef FERRY_VIEW(int, 1) integers;

// In a checked file.
FERRY_BEGIN_DEVICE_CODE
int read_in_helper(integers from, int64_t index);
FERRY_END_DEVICE_CODE

// In an unchecked one: has a kernel call read_in_helper.
void read_from_unchecked_launch(ferry_space space, integers from, int64_t index);

// In a shared library.
void print_from_library(ferry_space space);

#endif
