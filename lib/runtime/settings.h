// ferry_init()'s choices, gathered from the configuration, the environment and the launcher.
#ifndef FERRY_LIB_SETTINGS_H
#define FERRY_LIB_SETTINGS_H

#include "runtime/session.h"

// Fills in the session's process, launcher and device settings. `process.peers` is for free().
ferry_status ferry_impl_read_settings(const ferry_config *config, ferry_impl_session *session);

#endif
