// A growing list of strings. A failure to allocate is remembered, so that one check can follow many
// additions.
#ifndef FERRY_LIB_WORDS_H
#define FERRY_LIB_WORDS_H

#include <ferry/status.h>

typedef struct {
    char **items; // Ends with NULL, unless it is NULL.
    int count;
    bool is_incomplete;
} ferry_impl_words;

__attribute__((format(printf, 2, 3))) void ferry_impl_words_add(ferry_impl_words *words,
                                                                const char *format, ...);

// `more` ends with NULL, or is NULL.
void ferry_impl_words_add_all(ferry_impl_words *words, const char *const *more);

bool ferry_impl_words_hold(const ferry_impl_words *words, const char *word);
ferry_status ferry_impl_words_check(const ferry_impl_words *words);
void ferry_impl_words_free(ferry_impl_words *words);

#endif
