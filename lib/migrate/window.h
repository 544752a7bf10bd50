// The host's working copy of some objects of one part, during a fetch or a push.
#ifndef FERRY_LIB_MIGRATE_WINDOW_H
#define FERRY_LIB_MIGRATE_WINDOW_H

#include "migrate/array.h"
#include "migrate/merge.h"
#include "migrate/replica.h"

typedef struct {
    part *piece;
    resident *first, *end;
    size_t origin, size; // In the part. The origin is a multiple of WORD.
    char *bytes; // These two are indexed from the origin. A large array has neither,
    uint8_t *roles;
    array_plan plan; // and has this instead.
    tagged_list tagged; // What the part's list will be after a push.
} window;

typedef ARRAY_OF(window) window_list;

#define FOR_EACH_OBJECT(object, view) \
    for (resident *object = (view)->first; (object) < (view)->end; (object)++)

// Appends a window on one object, or if that is NULL on the whole part. Its bytes are undefined.
ferry_status window_open(window_list *windows, part *piece, resident *object);

// Opens windows on one place, or if that is NULL on every part, and fills them with the copy's
// content. Its pointers are translated to the host's.
ferry_status windows_receive(window_list *windows, const replica *copy, const place *only);

void windows_close(window_list *windows);

static inline char *window_bytes(const window *view, const resident *object) {
    return view->bytes + (object->offset - view->origin);
}

// The offsets, from the origin, of the object's words that are or may be pointers.
#define FOR_EACH_POINTER(at, view, object)                                              \
    for (size_t word_ = ((object)->offset - (view)->origin) / WORD, at = 0;             \
         word_ < words_in((object)->offset + (object)->size - (view)->origin); word_++) \
        if ((at) = pointer_offset((view)->roles, word_), role_at((view)->roles, at) > ROLE_DATA)

// Sets the roles of tagged pointers by the tags that the window now holds.
void window_read_tags(window *view, const tagged_list *tagged);

// The three versions of an object that is not a large array.
merge window_versions(const window *view, const resident *object, direction way);

bool window_kernels_changed(const window *view, const resident *object);

// Fails if both sides have changed a value. For a large array, this makes the window's plan.
ferry_status window_check_conflicts(window *view, const replica *copy, const resident *object,
                                    direction way);

// Starts to load an original that a loop over the window's objects will soon reach.
void window_prefetch(const window *view, const resident *object);

#endif
