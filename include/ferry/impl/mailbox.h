// Where a device's threads leave their output and their first fault, for the library to collect
// after the kernel. A user's function has no launch at hand, so it finds this through a variable.
#ifndef FERRY_IMPL_MAILBOX_H
#define FERRY_IMPL_MAILBOX_H

#include <ferry/impl/gpu.h>
#include <ferry/impl/message.h>
#include <ferry/impl/view_types.h>

enum { FERRY_IMPL_OUTPUT_BYTES = 1 << 20, FERRY_IMPL_SINK_BYTES = 1 << 16 };

typedef enum {
    FERRY_IMPL_NO_FAULT,
    FERRY_IMPL_OUT_OF_BOUNDS,
    FERRY_IMPL_WRONG_SPACE,
    FERRY_IMPL_DESTROYED,
    FERRY_IMPL_STALE,
    FERRY_IMPL_FAILED_ASSERTION,
} ferry_impl_fault_kind;

typedef struct {
    ferry_impl_fault_kind kind;
    int line;
    char file[256];
    char text[256]; // The view or the assertion, as the source spells it.
    // Of an access:
    int rank;
    uint64_t id;
    ferry_space space;
    ferry_impl_axis axes[FERRY_IMPL_MAX_RANK];
    int64_t index[FERRY_IMPL_MAX_RANK];
    char message[1024]; // Of an assertion; packed.
} ferry_impl_fault;

typedef struct {
    ferry_space space;
    const struct ferry_impl_view_state *view_states; // By slot; see impl/checked.h.
    uint64_t slots;
    uint64_t *has_mail; // In host memory, so that an empty mailbox costs no transfer.
    void *sink; // Takes the place of any element that may not be touched.
    char *output; // Each message is its size, in eight bytes, and then its packed form.
    uint64_t output_bytes, messages, lost_messages;
    uint64_t faults;
    ferry_impl_fault first_fault;
} ferry_impl_mailbox;

// Keeps the end of a text that is too long.
static inline void ferry_impl_keep_text(char *to, size_t room, const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    ferry_impl_packer packer = {to, room, 0};
    ferry_impl_pack_string(&packer, text + (length < room ? 0 : length + 1 - room), -1);
}

static inline void ferry_impl_place_fault(ferry_impl_fault *fault, ferry_impl_fault_kind kind,
                                          const char *file, int line, const char *text) {
    fault->kind = kind;
    fault->line = line;
    ferry_impl_keep_text(fault->file, sizeof fault->file, file);
    ferry_impl_keep_text(fault->text, sizeof fault->text, text);
}

#if FERRY_IMPL_GPU_PASS
// One for each executable or shared library. Unknown to the host pass, it is never mapped.
#pragma omp begin declare target
__attribute__((weak, visibility("hidden"))) ferry_impl_mailbox *ferry_impl_own_mailbox;
#pragma omp end declare target

#define FERRY_IMPL_OUT_OF_LINE static __attribute__((noinline, unused))

// Counts a fault. Returns the place for its details if it is the first.
FERRY_IMPL_INLINE ferry_impl_fault *ferry_impl_claim_fault(void) {
    ferry_impl_mailbox *mailbox = ferry_impl_own_mailbox;
    if (!mailbox) __builtin_trap(); // The user's own target region, before any launch.
    if (ferry_impl_count_in(&mailbox->faults, 1) != 0) return NULL;
    *mailbox->has_mail = 1;
    return &mailbox->first_fault;
}
#endif

#endif
