// <math.h>, for calls that Clang's own header does not serve: those through a pointer, of a
// built-in, or in a file without the header. It also has the functions which that header lacks or
// gets wrong.
#include <limits.h>

#include "device.h"

#define REAL double
#define NAME(name) name
#define FROM_VENDOR VENDOR
#include "real.inc"

#define REAL float
#define NAME(name) name##f
#define FROM_VENDOR VENDOR_FLOAT
#include "real.inc"
