#include "migrate/trail.h"

#include <stdlib.h>

enum { SHOWN_AT_EACH_END = 8, PATH_CAPACITY = 1024 };

static void print_step(FILE *out, const trail_step *step) {
    if (step->root) {
        fputs(step->root, out);
        return;
    }
    char field[PATH_CAPACITY] = "";
    FILE *designator = fmemopen(field, sizeof field - 1, "w");
    if (designator) {
        type_print_field(designator, step->type, step->offset);
        fclose(designator);
    }
    if (step->in_array || *field != '.')
        fprintf(out, "[%td]%s", step->index, field);
    else
        fprintf(out, "->%s", field + 1);
}

static size_t count_steps(const trail *steps, size_t last) {
    size_t count = 1;
    for (; !steps->items[last].root; count++) last = steps->items[last].previous;
    return count;
}

static const trail_step *step_before(const trail *steps, size_t last, size_t distance) {
    while (distance--) last = steps->items[last].previous;
    return &steps->items[last];
}

ferry_status trail_refuse(const trail *steps, size_t last, const char *problem) {
    char path[PATH_CAPACITY] = "";
    FILE *out = fmemopen(path, sizeof path - 1, "w");
    if (!out) return out_of_memory();
    const size_t count = count_steps(steps, last), shown = 2 * (size_t)SHOWN_AT_EACH_END;
    for (size_t s = 0; s < count; s++) {
        if (s == SHOWN_AT_EACH_END && count > shown + 1) {
            fprintf(out, "->(%zu more)", count - shown);
            s = count - SHOWN_AT_EACH_END;
        }
        print_step(out, step_before(steps, last, count - 1 - s));
    }
    fclose(out);
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "'%s' %s", path, problem);
}
