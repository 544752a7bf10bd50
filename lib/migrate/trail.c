#include "migrate/trail.h"

#include <stdlib.h>

// The budget leaves room in an error message for one more refusal, and for what callers add.
enum { SHOWN_AT_EACH_END = 8, PATH_CAPACITY = 1024, MESSAGE_BUDGET = 1400 };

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

void trail_print(FILE *out, const trail *steps, size_t last) {
    const size_t count = count_steps(steps, last), shown = 2 * (size_t)SHOWN_AT_EACH_END;
    for (size_t s = 0; s < count; s++) {
        if (s == SHOWN_AT_EACH_END && count > shown + 1) {
            fprintf(out, "->(%zu more)", count - shown);
            s = count - SHOWN_AT_EACH_END;
        }
        print_step(out, step_before(steps, last, count - 1 - s));
    }
}

static void print_path(FILE *out, const trail *steps, size_t last) {
    fputc('\'', out);
    trail_print(out, steps, last);
    fputc('\'', out);
}

// The innermost member of a struct that holds a step's pointer, or NULL. A mark covers all of it.
static const member *field_of(const trail_step *step) {
    const member *found = NULL;
    size_t offset = step->offset;
    for (const c_type *type = step->type; type && type->size && type->kind != TYPE_VIEW;) {
        const c_type *inner = type->kind == TYPE_ARRAY ? type->element : NULL;
        offset %= type->size;
        FOR_EACH(field, &type->members) {
            if (inner || offset - field->offset >= field->type->size) continue;
            found = field;
            inner = field->type;
            offset -= field->offset;
        }
        type = inner;
    }
    return found;
}

static bool is_same_field(const trail_step *a, const trail_step *b) {
    if (a->root || b->root) return a->root == b->root;
    return a->type == b->type && field_of(a) == field_of(b);
}

ferry_status refusals_add(refusal_list *refusals, const trail *steps, size_t step,
                          const char *problem) {
    FOR_EACH(earlier, refusals)
        if (earlier->problem == problem &&
            is_same_field(&steps->items[earlier->step], &steps->items[step]))
            return FERRY_OK;
    return APPEND(refusals, (refusal){step, problem});
}

// Prints the refusals that have the problem of `first`, while there is room, and counts them.
static size_t print_group(FILE *out, const refusal_list *refusals, const refusal *first,
                          const trail *steps) {
    print_path(out, steps, first->step);
    fprintf(out, " %s", first->problem);
    size_t printed = 1;
    for (const refusal *next = first + 1; next < refusals->items + refusals->count; next++) {
        if (next->problem != first->problem || ftell(out) > MESSAGE_BUDGET) continue;
        fputs(printed++ == 1 ? ". The same holds for " : ", ", out);
        print_path(out, steps, next->step);
    }
    return printed;
}

ferry_status refusals_report(const refusal_list *refusals, const trail *steps) {
    char message[2 * MESSAGE_BUDGET] = "";
    FILE *out = fmemopen(message, sizeof message - 1, "w");
    if (!out) return out_of_memory();
    size_t printed = 0;
    FOR_EACH(next, refusals) {
        const refusal *first = refusals->items;
        while (first->problem != next->problem) first++;
        if (first != next || ftell(out) > MESSAGE_BUDGET) continue;
        if (printed) fputs("\n  ", out);
        printed += print_group(out, refusals, first, steps);
    }
    if (printed < refusals->count) fprintf(out, "\n  and %zu more", refusals->count - printed);
    fclose(out);
    return FERRY_FAIL(FERRY_ERR_ARGUMENT, "%s", message);
}
