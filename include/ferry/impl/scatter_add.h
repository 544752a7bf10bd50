// Where FERRY_SCATTER_ADD adds. A GPU's atomics are fast, and the host's are not, so each part of a
// host launch has a copy of the view to itself.
#ifndef FERRY_IMPL_SCATTER_ADD_H
#define FERRY_IMPL_SCATTER_ADD_H

#include <ferry/atomic.h>
#include <ferry/impl/launch.h>

enum { FERRY_IMPL_SCATTER_PAGE = 2048 }; // Elements.

// A copy has the view's strides, and covers all the memory between its lowest and highest elements.
// A uint16_t follows for each page, which says whether that has been added to.
typedef struct {
    unsigned char *copies;
    int64_t count, stride; // Of the copies; the stride is in bytes.
    int64_t lowest; // In elements, from the view's `data`.
    int64_t marks; // In bytes, from a copy's start.
} ferry_impl_scattering;

FERRY_IMPL_API ferry_impl_scattering ferry_impl_scattering_begin(ferry_space space,
                                                                 const void *view,
                                                                 ferry_impl_view_type type);
FERRY_IMPL_API void ferry_impl_scattering_end(ferry_impl_scattering *scattering);

// An address that only this thread adds to in place of `data + offset`, or NULL if it has none.
FERRY_IMPL_INLINE void *ferry_impl_own_element(const ferry_impl_scattering *scattering,
                                               ferry_impl_chunk chunk, void *data, int64_t offset,
                                               int64_t size) {
    // After a fault the offset leads outside the view, and the race check knows only atomics.
    if (FERRY_IMPL_GPU_PASS || FERRY_IMPL_IS_CHECKED) return NULL;
    if (chunk.parts == 1) return (unsigned char *)data + offset * size;
    if (chunk.part >= scattering->count) return NULL;
    unsigned char *own = scattering->copies + chunk.part * scattering->stride;
    const int64_t index = offset - scattering->lowest;
    ((uint16_t *)(void *)(own + scattering->marks))[(uint64_t)index / FERRY_IMPL_SCATTER_PAGE] =
        true;
    return own + index * size;
}

#define FERRY_IMPL_SCATTERING_OF(unused, remaining, view)                         \
    FERRY_IMPL_LET(                                                               \
        __attribute__((cleanup(ferry_impl_scattering_end))) ferry_impl_scattering \
            ferry_impl_needs_FERRY_SCATTERING_for_##view =                        \
                (FERRY_IMPL_REQUIRE_WRITABLE(view),                               \
                 ferry_impl_scattering_begin(ferry_impl_scatter_space_, FERRY_IMPL_PASS(view))))

#define FERRY_IMPL_SCATTER_ADD(view, value, position)                                        \
    (__extension__({                                                                         \
        const int64_t ferry_impl_offset_ = position;                                         \
        const __typeof__(*view.data) ferry_impl_term_ = (value);                             \
        __typeof__(view.data) const ferry_impl_own_ =                                        \
            (__typeof__(view.data))ferry_impl_own_element(                                   \
                &ferry_impl_needs_FERRY_SCATTERING_for_##view, ferry_impl_chunk_, view.data, \
                ferry_impl_offset_, sizeof *view.data);                                      \
        if (ferry_impl_own_)                                                                 \
            FERRY_IMPL_WRAPPING_ADD(ferry_impl_own_, ferry_impl_term_);                      \
        else                                                                                 \
            FERRY_ATOMIC_ADD(view.data + ferry_impl_offset_, ferry_impl_term_);              \
        (void)0;                                                                             \
    }))
#define FERRY_IMPL_WRAPPING_ADD(pointer, term) \
    FERRY_IMPL_BUILTIN_JOIN(*pointer, ferry_impl_join_sum, FERRY_IMPL_REAL_TYPES, ~)(pointer, &term)

#endif
