// Reads the Matrix Market files that could hold a positive definite matrix.
#ifndef CG_MATRIX_MARKET_H
#define CG_MATRIX_MARKET_H

#include <stdbool.h>
#include <stdint.h>

#include "common/lines.h"

typedef struct {
    int32_t row, column; ///< From 0.
    double value;
    int64_t line;
} matrix_entry;

/// A square matrix as a list of entries, in the file's order. A symmetric file's entries are
/// mirrored already. A position may occur several times, and then stands for the sum.
typedef struct {
    int64_t rows, count;
    matrix_entry *entries; ///< The caller frees it.
    int64_t size_line;
} entry_list;

/// On failure leaves @p matrix empty, and the cause in app_lines_error().
/// Memory grows with the entries that are read, never with what the header claims.
bool matrix_market_read(app_lines *lines, entry_list *matrix);

/// The first line that gives a value to a position, or 0 if none does.
int64_t entry_list_line(const entry_list *matrix, int64_t row, int64_t column);

#endif
