#include "module/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void ferry_impl_words_add(ferry_impl_words *words, const char *format, ...) {
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0) word = NULL;
    va_end(arguments);
    const size_t size = ((size_t)words->count + 2) * sizeof word;
    char **grown = word ? (char **)realloc((void *)words->items, size) : NULL;
    if (!grown) {
        free(word);
        words->is_incomplete = true;
        return;
    }
    grown[words->count++] = word;
    grown[words->count] = NULL;
    words->items = grown;
}

void ferry_impl_words_add_all(ferry_impl_words *words, const char *const *more) {
    for (; more && *more; more++) ferry_impl_words_add(words, "%s", *more);
}

bool ferry_impl_words_hold(const ferry_impl_words *words, const char *word) {
    for (int w = 0; w < words->count; w++)
        if (strcmp(words->items[w], word) == 0) return true;
    return false;
}

ferry_status ferry_impl_words_check(const ferry_impl_words *words) {
    if (!words->is_incomplete) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left to prepare a module");
}

void ferry_impl_words_free(ferry_impl_words *words) {
    for (int w = 0; w < words->count; w++) free(words->items[w]);
    free((void *)words->items);
    *words = (ferry_impl_words){0};
}
