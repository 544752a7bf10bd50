/** @file
 *  Copying and filling views. These are host calls; they have finished when they return. */
#ifndef FERRY_COPY_H
#define FERRY_COPY_H

#include <ferry/view.h>

/** Copies @p source into @p destination, element by element, and returns a ferry_status.
 *
 *  The extents must agree. The spaces, strides and lower bounds need not, and the views may
 *  overlap. Memory between the destination's elements is left alone.
 *  @retval FERRY_ERR_SHAPE The extents differ; nothing is written. */
#define FERRY_COPY(destination, source)                                                           \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(destination) == FERRY_IMPL_RANK(source),                  \
                        "'" #destination "' and '" #source "' differ in rank"),                   \
     FERRY_IMPL_REQUIRE(FERRY_IMPL_SAME_ELEMENT(destination, source),                             \
                        "the elements of '" #source "' do not convert to those of '" #destination \
                        "'"),                                                                     \
     FERRY_IMPL_REQUIRE_WRITABLE(destination),                                                    \
     ferry_impl_view_copy(FERRY_IMPL_PASS(destination), FERRY_IMPL_PASS(source)))

/** @cond */
FERRY_IMPL_API ferry_status ferry_impl_view_copy(const void *to, ferry_impl_view_type to_type,
                                                 const void *from, ferry_impl_view_type from_type);
/** @endcond */

#endif
