// Settings from environment variables. An empty variable counts as unset. Blanks, line ends and
// quotes around a value are dropped, since env files and scripts from Windows leave them in.
#ifndef FERRY_LIB_ENVIRONMENT_H
#define FERRY_LIB_ENVIRONMENT_H

#include <ferry/status.h>

// The variable's value, or NULL.
FERRY_IMPL_API const char *ferry_impl_setting(const char *name);

// These two leave `value` alone when the variable is unset, and fail when it makes no sense.
ferry_status ferry_impl_integer_setting(const char *name, int least, int greatest, int *value);
FERRY_IMPL_API ferry_status ferry_impl_switch_setting(const char *name, bool *value);

#endif
