#include "base/environment.h"

#include <stdlib.h>
#include <strings.h>

#include "base/error.h"

const char *ferry_impl_setting(const char *name) {
    const char *text = getenv(name);
    return text && *text ? text : NULL;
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
