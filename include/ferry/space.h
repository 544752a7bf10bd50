/** @file
 *  Starting Ferry, and the spaces in which views live and loops run. */
#ifndef FERRY_SPACE_H
#define FERRY_SPACE_H

#include <ferry/status.h>

/** The host's cores, one host thread, or one GPU. Handles compare with `==`, and stay valid for
 *  the life of the process. */
typedef const struct ferry_impl_space *ferry_space;

/** Choices for ferry_init(). Zero every field that you do not set. */
typedef struct {
    const char *space; /**< The default space's name; NULL for FERRY_SPACE, or else "auto". */
} ferry_config;

/** Starts Ferry. Calls are counted; @p config, which may be NULL, matters only to the first. */
FERRY_IMPL_API ferry_status ferry_init(const ferry_config *config);

/** Undoes one ferry_init(). The last call releases Ferry's own memory. */
FERRY_IMPL_API ferry_status ferry_finalize(void);

/** The space that ferry_init() chose, or NULL when Ferry is not running. */
FERRY_IMPL_API ferry_space ferry_default_space(void);

/** The host's cores. */
FERRY_IMPL_API ferry_space ferry_host_space(void);

/** Looks up "auto", "host", "serial", "nvidia", "amd" or "emulated"; the last three take ":N". */
FERRY_IMPL_API ferry_status ferry_space_find(const char *name, ferry_space *space);

/** A name that ferry_space_find() accepts for @p space. */
FERRY_IMPL_API const char *ferry_space_name(ferry_space space);

#endif
