// How a profile's tables write times, sizes and labels.
#ifndef FERRY_LIB_PROFILE_AMOUNTS_H
#define FERRY_LIB_PROFILE_AMOUNTS_H

#include <stdio.h>

typedef struct {
    char text[32];
} printed_amount;

static inline printed_amount printed_time(double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    for (; unit < 3 && nanoseconds >= 999.5; unit++) nanoseconds /= 1000;
    printed_amount amount;
    snprintf(amount.text, sizeof amount.text, "%.*f %s", nanoseconds < 100, nanoseconds,
             units[unit]);
    return amount;
}

static inline printed_amount printed_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    int unit = 0;
    for (; unit < 4 && bytes >= 1024; unit++) bytes /= 1024;
    printed_amount amount;
    snprintf(amount.text, sizeof amount.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return amount;
}

// A label must neither break its row nor command the terminal.
static inline void print_label(FILE *file, const char *label, size_t length) {
    for (const unsigned char *c = (const unsigned char *)label; length > 0; c++, length--)
        fprintf(file, *c < ' ' || *c == 0x7f ? "\\x%02x" : "%c", *c);
}

#endif
