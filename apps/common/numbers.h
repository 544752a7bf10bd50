// Strict number parsing: the whole text must be the number, and nothing is stored otherwise.
#ifndef APP_NUMBERS_H
#define APP_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

/// Reads a decimal integer, or a real such as "1e6" or "3.0" that is exactly one.
bool app_parse_integer(const char *text, int64_t *value);

/// Reads a finite decimal real, whose exponent may be Fortran's ("1.0d-15").
bool app_parse_real(const char *text, double *value);

#endif
