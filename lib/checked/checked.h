// What the rest of the library does for programs that check or print.
#ifndef FERRY_LIB_CHECKED_H
#define FERRY_LIB_CHECKED_H

#include <ferry/space.h>

// Whether any file of the program was compiled with -DFERRY_CHECKED.
bool ferry_impl_has_checks(void);

// Reads FERRY_CHECK_RACES, at the first ferry_init.
ferry_status ferry_impl_read_check_settings(void);

// These two go around each kernel on a device. The second prints the kernel's output, and returns
// `status` or else its first fault. `*is_open` is for the second.
ferry_status ferry_impl_mailbox_open(ferry_space space, bool *is_open);
ferry_status ferry_impl_mailbox_close(ferry_space space, bool is_open, ferry_status status);

// After the last ferry_finalize: in a checked program, fails if any view is still alive.
ferry_status ferry_impl_check_for_live_views(void);

#endif
