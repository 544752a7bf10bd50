// What FERRY_COPY and FERRY_FILL expand to.
#ifndef FERRY_IMPL_COPY_H
#define FERRY_IMPL_COPY_H

#include <ferry/impl/view_access.h>
#include <ferry/queue.h>

#define FERRY_IMPL_CONVERTIBLE(to, from)                                                        \
    (FERRY_IMPL_SAME_ELEMENT(to, from) ||                                                       \
     (FERRY_IMPL_KIND(to) != FERRY_IMPL_OPAQUE && FERRY_IMPL_KIND(from) != FERRY_IMPL_OPAQUE && \
      (FERRY_IMPL_KIND(to) == 'c' || FERRY_IMPL_KIND(from) != 'c')))

#define FERRY_IMPL_CHECK_COPY(to, from)                                                      \
    (FERRY_IMPL_REQUIRE(FERRY_IMPL_RANK(to) == FERRY_IMPL_RANK(from),                        \
                        "'" #to "' and '" #from "' differ in rank"),                         \
     FERRY_IMPL_REQUIRE(FERRY_IMPL_CONVERTIBLE(to, from),                                    \
                        "the elements of '" #from "' do not convert to those of '" #to "'"), \
     FERRY_IMPL_REQUIRE_WRITABLE(to))

// By the number of arguments after the destination.
#define FERRY_IMPL_COPY_1(to, from)   \
    (FERRY_IMPL_CHECK_COPY(to, from), \
     ferry_impl_view_copy(FERRY_IMPL_PASS(to), FERRY_IMPL_PASS(from)))
#define FERRY_IMPL_COPY_2(to, from, clause)                                 \
    (FERRY_IMPL_CHECK_COPY(to, from),                                       \
     ferry_impl_queue_copy(FERRY_IMPL_QUEUE_OF clause, FERRY_IMPL_PASS(to), \
                           FERRY_IMPL_PASS(from)))
#define FERRY_IMPL_QUEUE_OF(role, setting, unused, queue) queue

FERRY_IMPL_API ferry_status ferry_impl_queue_copy(ferry_queue queue, const void *to,
                                                  ferry_impl_view_type to_type, const void *from,
                                                  ferry_impl_view_type from_type);
FERRY_IMPL_API ferry_status ferry_impl_view_copy(const void *to, ferry_impl_view_type to_type,
                                                 const void *from, ferry_impl_view_type from_type);
FERRY_IMPL_API ferry_status ferry_impl_view_fill(const void *view, ferry_impl_view_type type,
                                                 const void *value);

#endif
