#include "common/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool app_parse_real(const char *text, double *value) {
    char copy[128];
    size_t length = 0;
    for (; text[length]; length++) {
        char c = text[length];
        if (c == 'd' || c == 'D' || c == 'E') c = 'e';
        // strtod alone would also take spaces, "inf", "nan" and hexadecimal.
        bool allowed = (c >= '0' && c <= '9') || c == '.' || c == 'e' || c == '-' || c == '+';
        if (!allowed || length + 1 == sizeof copy) return false;
        copy[length] = c;
    }
    copy[length] = '\0';
    char *end = NULL;
    double parsed = strtod(copy, &end);
    if (end == copy || *end != '\0' || !isfinite(parsed)) return false;
    *value = parsed;
    return true;
}

bool app_parse_integer(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (*digits && digits[strspn(digits, "0123456789")] == '\0') {
        errno = 0;
        long long parsed = strtoll(text, NULL, 10);
        if (errno == ERANGE) return false;
        *value = parsed;
        return true;
    }
    double real = 0;
    if (!app_parse_real(text, &real) || real != floor(real) || fabs(real) >= 0x1p53) return false;
    *value = (int64_t)real;
    return true;
}
