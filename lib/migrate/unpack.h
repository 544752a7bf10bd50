// Brings an image's content back to the objects that it was packed from.
#ifndef FERRY_LIB_MIGRATE_UNPACK_H
#define FERRY_LIB_MIGRATE_UNPACK_H

#include "migrate/roots.h"

// `packed->bytes` holds the content of a copy at `base`. Writes to the originals only once all of
// it has proved valid. The caller holds the migration lock.
ferry_status unpack_image(const root_set *set, image *packed, uintptr_t base);

#endif
