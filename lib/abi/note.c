#include "abi/note.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static const char note_heading[] = "ferry-note ";

// The text between the kernel's name and the note's closing semicolon, which is at `*close`.
static const char *fields_of_note(const char *image, size_t size, const char *kernel,
                                  const char **close) {
    const char *end = image + size;
    const size_t heading = strlen(note_heading), name = strlen(kernel);
    for (const char *at = image; (at = memmem(at, (size_t)(end - at), note_heading, heading));) {
        at += heading;
        if ((size_t)(end - at) > name && memcmp(at, kernel, name) == 0 && at[name] == ' ' &&
            (*close = memchr(at, ';', (size_t)(end - at))))
            return at + name;
    }
    return NULL;
}

static bool read_note(const char *fields, const char *close, ferry_impl_note *note) {
    char *at = NULL;
    note->overlap = (int)strtol(fields, &at, 10);
    note->seal = strtoull(at, &at, 10);
    while (at < close && at[0] == ' ' && at[1] != ';') {
        const unsigned long argument = strtoul(at, &at, 10);
        if (argument >= FERRY_IMPL_MOST_PARAMETERS ||
            note->word_count == FERRY_IMPL_MOST_PARAMETERS || at++[0] != ':')
            return false;
        if (at[0] == '*')
            note->needs_memory[argument] = true, at++;
        else
            note->words[note->word_count++] =
                (ferry_impl_word){(uint32_t)argument, (uint32_t)strtoul(at, &at, 10)};
    }
    return at + 1 == close && note->overlap > 0;
}

ferry_status ferry_impl_find_note(const char *image, size_t size, const char *kernel,
                                  ferry_impl_note *note) {
    const char *close = NULL, *fields = fields_of_note(image, size, kernel, &close);
    *note = (ferry_impl_note){0};
    if (!fields || read_note(fields, close, note)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_FORMAT,
                      "its file was compiled with the plug-in of another Ferry; compile it again");
}
