// The names of recent launches. A kernel leaves its tag where the host can read it even after a
// fault, so an error that arrives late still names the launch that caused it.
#ifndef FERRY_LIB_STREAM_NAMES_H
#define FERRY_LIB_STREAM_NAMES_H

#include <ferry/impl/launch.h>

#include "backend/backend.h"

// The same for as long as a kernel keeps its label, so that graphs need no update.
uint16_t ferry_impl_tag_launch(const ferry_impl_launch *launch, ferry_impl_kernel *kernel);

// These put a launch's place and name in front of this thread's message, unless one is there.
void ferry_impl_blame_launch(const ferry_impl_launch *launch);
void ferry_impl_blame_tag(uint16_t tag);

// Adds to the message that the launch may be the cause instead.
void ferry_impl_also_suspect(uint16_t tag);

#endif
