#define CHOICE (given.term[0] + 1)
#include "plugin/shared_loop.h"

int64_t sum_by_look_up(terms given) { return sum_of_term(given); }
