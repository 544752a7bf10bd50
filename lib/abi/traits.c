#include "abi/traits.h"

#include <string.h>

static const char traits_heading[] = "ferry-traits ";

// The next record for `name` from `*at` on: its letters, which end with a semicolon.
static const char *next_traits(const char **at, const char *end, const char *name) {
    const size_t heading = strlen(traits_heading), length = strlen(name);
    while ((*at = memmem(*at, (size_t)(end - *at), traits_heading, heading))) {
        const char *found = *at += heading;
        if ((size_t)(end - found) > length && memcmp(found, name, length) == 0 &&
            found[length] == ' ' && memchr(found, ';', (size_t)(end - found)))
            return found + length + 1;
    }
    return NULL;
}

// Returns whether the letters tell of calls that the plug-in could not follow.
static bool add_traits(const char *letters, ferry_impl_traits *traits) {
    bool calls_others = false;
    for (; *letters != ';'; letters++) {
        traits->uses_mailbox |= *letters == 'm';
        traits->calls_printf |= *letters == 'p';
        traits->recurses |= *letters == 'r';
        calls_others |= *letters == 'c';
    }
    return calls_others;
}

bool ferry_impl_has_traits(const char *image, size_t size) {
    return memmem(image, size, traits_heading, strlen(traits_heading)) != NULL;
}

bool ferry_impl_find_traits(const char *image, size_t size, const char *kernel,
                            ferry_impl_traits *traits) {
    const char *at = image, *letters = next_traits(&at, image + size, kernel);
    *traits = (ferry_impl_traits){0};
    if (!letters) return false;
    if (!add_traits(letters, traits)) return true;
    for (at = image; (letters = next_traits(&at, image + size, "*"));) add_traits(letters, traits);
    return true;
}
