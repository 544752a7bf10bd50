#include "common/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "common/app.h"

static const double redraw_seconds = 0.25;
static double next_redraw;
static bool line_shown;

void app_progress(const char *format, ...) {
    double now = app_seconds();
    if (next_redraw == 0) next_redraw = isatty(STDERR_FILENO) ? now + redraw_seconds : INFINITY;
    if (now < next_redraw) return;
    next_redraw = now + redraw_seconds;

    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%s\033[K", line);
    line_shown = true;
}

void app_progress_clear(void) {
    if (line_shown) fputs("\r\033[K", stderr);
    line_shown = false;
}
