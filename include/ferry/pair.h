/** @file
 *  Pairs: a host view and a device view of the same data, copied only when one has changed.
 *
 *  Sync a side before using it, and mark it as changed after you write to it. Copies of a pair
 *  share the record of which side has changed. On a host space the two views are one allocation and
 *  nothing is ever copied, but the rules and the errors are the same. All but FERRY_PAIR_IS_STALE
 *  return a ferry_status. */
#ifndef FERRY_IMPL_PUBLIC_PAIR_H
#define FERRY_IMPL_PUBLIC_PAIR_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/pair.h>
#include <ferry/view.h>

/** One of a pair's two views. */
typedef enum {
    FERRY_HOST_SIDE, /**< The member `host`. */
    FERRY_DEVICE_SIDE, /**< The member `device`. */
} ferry_side;

/** A struct with the members `host` and `device`, each a `FERRY_VIEW(T, rank)`. */
#define FERRY_PAIR(T, rank) FERRY_IMPL_PAIR_TYPE(T, rank)

/** As FERRY_VIEW_CREATE, with `device` in @p space. Both sides get the same layout; FERRY_PINNED
 *  pins the host side. Release the pair with FERRY_PAIR_DESTROY, not view by view. */
#define FERRY_PAIR_CREATE(pair, space, label, ...)                               \
    ferry_impl_pair_create(pair, FERRY_IMPL_TYPE_OF((pair)->host), space, label, \
                           FERRY_IMPL_SHAPE(&(pair)->host, __VA_ARGS__))

/** As FERRY_VIEW_WRAP: makes a pair whose host side is the caller's memory at @p pointer, with
 *  `device` in @p space. The host side starts as the changed one. FERRY_PAIR_DESTROY syncs that
 *  memory but does not free it, so it must outlive the pair. The pair cannot be resized. */
#define FERRY_PAIR_WRAP(pair, space, pointer, ...)                                \
    ferry_impl_pair_wrap(pair, FERRY_IMPL_TYPE_OF((pair)->host), space, #pointer, \
                         FERRY_IMPL_ELEMENTS((pair)->host, pointer),              \
                         FERRY_IMPL_SHAPE(&(pair)->host, __VA_ARGS__))

/** As FERRY_VIEW_RESIZE, on both sides. A change that has not been synced is still pending. */
#define FERRY_PAIR_RESIZE(pair, ...)                               \
    ferry_impl_pair_resize(pair, FERRY_IMPL_TYPE_OF((pair)->host), \
                           FERRY_IMPL_SHAPE(&(pair)->host, __VA_ARGS__))

/** As FERRY_VIEW_DESTROY, on both sides. */
#define FERRY_PAIR_DESTROY(pair) ferry_impl_pair_destroy(pair, FERRY_IMPL_TYPE_OF((pair)->host))

/** Records that @p side has changed.
 *  @retval FERRY_ERR_STATE The other side has changed too. Neither is overwritten, and syncs fail
 *          until FERRY_PAIR_KEEP chooses one. */
#define FERRY_PAIR_CHANGED(pair, side) ferry_impl_pair_changed((pair).host.ferry_impl_id, side)

/** Brings @p side up to date, copying only if the other side has changed.
 *  @retval FERRY_ERR_STATE Both sides have changed; nothing is copied. */
#define FERRY_PAIR_SYNC(pair, side) ferry_impl_pair_sync(FERRY_IMPL_PASS_PAIR(pair), side)

/** Records that @p side has changed, and discards any change to the other side. Use it before
 *  overwriting every element, which needs no sync first. */
#define FERRY_PAIR_KEEP(pair, side) ferry_impl_pair_keep((pair).host.ferry_impl_id, side)

/** True if the other side has a change that @p side has not been synced with. */
#define FERRY_PAIR_IS_STALE(pair, side) ferry_impl_pair_is_stale((pair).host.ferry_impl_id, side)

#endif
