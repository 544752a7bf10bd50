// A status line on standard error for long runs. It appears only on a terminal.
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

/// Redraws the line a few times a second at most, so it is cheap to call at every step.
__attribute__((format(printf, 1, 2))) void app_progress(const char *format, ...);

/// Erases the line. Call it before printing anything else.
void app_progress_clear(void);

#endif
