#include "plugin/shared_loop.h"

int64_t sum_at_fixed_place(terms given) { return sum_of_term(given); }
