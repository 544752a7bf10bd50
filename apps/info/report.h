// What ferry-info has found out, and its two ways of saying it.
#ifndef INFO_REPORT_H
#define INFO_REPORT_H

#include <ferry.h>

typedef struct {
    const char *name;
    ferry_space_info info;
} report_space;

typedef struct {
    const ferry_machine *machine;
    const char
        *topology; ///< The recording, or NULL for this machine. The rest is for this machine.
    report_space *spaces;
    int space_count;
    const char *choice; ///< NULL when the space that was asked for cannot be used.
    const char *reason;
} report;

void print_text_report(const report *findings);
void print_json_report(const report *findings);

#endif
