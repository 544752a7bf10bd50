#include "migrate/merge.h"

typedef struct {
    size_t start, end;
} extent;

static extent shifted(extent range, size_t by) {
    return (extent){range.start + by, range.end + by};
}

static extent scalar_in(const c_type *type, size_t offset);

static extent scalar_in_array(const c_type *element, size_t offset) {
    const size_t within = offset % element->size;
    return shifted(scalar_in(element, within), offset - within);
}

// Neighbouring bit-fields count as one scalar, as they do for C's threads. Padding has no value,
// and gives an empty extent.
static extent scalar_in_struct(const c_type *type, size_t offset) {
    extent found = {offset, offset}, gap = {0, type->size};
    bool is_in_member = false;
    FOR_EACH(field, &type->members) {
        const size_t end = field->offset + field->type->size;
        if (end <= offset && end > gap.start) gap.start = end;
        if (field->offset > offset && field->offset < gap.end) gap.end = field->offset;
        if (offset < field->offset || offset >= end) continue;
        const extent own = shifted(scalar_in(field->type, offset - field->offset), field->offset);
        if (own.start < found.start) found.start = own.start; // A union's members overlap.
        if (own.end > found.end) found.end = own.end;
        is_in_member = true;
    }
    return !is_in_member && type->has_bit_fields ? gap : found;
}

static extent scalar_in(const c_type *type, size_t offset) {
    if (type->tail && offset >= type->tail_offset)
        return shifted(scalar_in_array(type->tail, offset - type->tail_offset), type->tail_offset);
    if (type->kind == TYPE_ARRAY) return scalar_in_array(type->element, offset);
    return type_is_aggregate(type) ? scalar_in_struct(type, offset) : (extent){0, type->size};
}

static extent scalar_at(const resident *object, size_t offset) {
    if (object->type)
        return object->type->tail ? scalar_in(object->type, offset)
                                  : scalar_in_array(object->type, offset);
    const size_t start = offset - offset % object->scalar_size;
    return (extent){start, start + object->scalar_size};
}

static bool differ(const char *a, const char *b, size_t start, size_t end) {
    return memcmp(a + start, b + start, end - start) != 0;
}

bool merge_find_conflict(const merge *versions, size_t *offset) {
    const char *baseline = versions->baseline, *source = versions->source;
    const size_t size = versions->size, origin = versions->offset;
    if (!differ(source, baseline, 0, size) || !differ(versions->target, baseline, 0, size))
        return false;
    for (size_t at = 0; at < size; at++) {
        if (source[at] == baseline[at]) continue;
        const extent scalar = scalar_at(versions->object, origin + at);
        const size_t start = scalar.start > origin ? scalar.start - origin : 0;
        const size_t end = scalar.end - origin < size ? scalar.end - origin : size;
        if (differ(versions->target, baseline, start, end) &&
            differ(versions->target, source, start, end))
            return *offset = scalar.start, true;
        if (end > at) at = end - 1;
    }
    return false;
}

void merge_apply(const merge *versions) {
    const char *baseline = versions->baseline, *source = versions->source;
    char *target = versions->target;
    const size_t size = versions->size;
    for (size_t at = 0; at < size; at += WORD) {
        if (at + WORD <= size) {
            const uintptr_t changes = load_word(source + at) ^ load_word(baseline + at);
            const uintptr_t ones = UINTPTR_MAX / UINT8_MAX;
            if (!changes) continue;
            if (!((changes - ones) & ~changes & ones << 7)) { // Every byte has changed.
                store_word(target + at, load_word(source + at));
                continue;
            }
        }
        for (size_t byte = at; byte < at + WORD && byte < size; byte++)
            if (source[byte] != baseline[byte]) target[byte] = source[byte];
    }
}

static bool has_short_scalars(const c_type *type) {
    if (type->kind == TYPE_ARRAY) return has_short_scalars(type->element);
    FOR_EACH(field, &type->members)
        if (has_short_scalars(field->type)) return true;
    return type->size < WORD;
}

bool merge_has_short_scalars(const resident *object) {
    return object->type ? has_short_scalars(object->type) : object->scalar_size < WORD;
}
