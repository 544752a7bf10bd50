#include "base/environment.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

typedef struct kept_setting {
    struct kept_setting *next;
    char text[];
} kept_setting;

// Each different text is kept once, for good.
static const char *keep_setting(const char *text, size_t length) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kept_setting *list;
    pthread_mutex_lock(&lock);
    kept_setting *kept = list;
    while (kept && (strlen(kept->text) != length || memcmp(kept->text, text, length) != 0))
        kept = kept->next;
    if (!kept && (kept = calloc(1, sizeof *kept + length + 1))) {
        memcpy(kept->text, text, length);
        kept->next = list;
        list = kept;
    }
    pthread_mutex_unlock(&lock);
    return kept ? kept->text : text;
}

const char *ferry_impl_setting(const char *name) {
    static const char blanks[] = " \t\r\n";
    const char *text = getenv(name);
    if (!text) return NULL;
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1])) length--;
    if (length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0]) text++, length -= 2;
    if (length == 0) return NULL;
    return text[length] ? keep_setting(text, length) : text;
}

ferry_status ferry_impl_integer_setting(const char *name, int least, int greatest, int *value) {
    const char *text = ferry_impl_setting(name);
    if (!text) return FERRY_OK;
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (*end || number < least || number > greatest)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "%s is '%s'; set it to a number from %d to %d", name,
                          text, least, greatest);
    *value = (int)number;
    return FERRY_OK;
}

ferry_status ferry_impl_switch_setting(const char *name, bool *value) {
    static const char *const spellings[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    const char *text = ferry_impl_setting(name);
    if (!text) return FERRY_OK;
    for (size_t s = 0; s < sizeof spellings / sizeof spellings[0]; s++)
        if (strcasecmp(text, spellings[s]) == 0) return *value = s % 2, FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "%s is '%s'; set it to 0 or 1", name, text);
}
