// The library's side of impl/stamp.h.
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define STAMP_TEXT_OF(name) #name
#define STAMP_TEXT(name) STAMP_TEXT_OF(name)

const char FERRY_IMPL_STAMP = 1;

// A process may hold two copies of Ferry, such as libferry and a plug-in's single header. Where the
// loader binds the calls of the second to the first, it binds this variable too.
FERRY_IMPL_API const char *volatile ferry_impl_stamp_in_use = STAMP_TEXT(FERRY_IMPL_STAMP);

__attribute__((constructor)) static void refuse_an_unlike_copy(void) {
    if (strcmp(ferry_impl_stamp_in_use, STAMP_TEXT(FERRY_IMPL_STAMP)) == 0) return;
    ferry_impl_warn("error: this process holds two copies of Ferry whose headers differ; build the "
                    "program and its libraries with the same Ferry");
    _Exit(EXIT_FAILURE);
}
