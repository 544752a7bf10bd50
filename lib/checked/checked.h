// What the rest of the library does for programs that check or print.
#ifndef FERRY_LIB_CHECKED_H
#define FERRY_LIB_CHECKED_H

#include <ferry/space.h>

// Whether any file of the program was compiled with -DFERRY_CHECKED.
bool ferry_impl_has_checks(void);

// After the last ferry_finalize: in a checked program, fails if any view is still alive.
ferry_status ferry_impl_check_for_live_views(void);

#endif
