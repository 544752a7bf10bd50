// Reads a code object's metadata, which is in MessagePack.
#include "stand_in.h"

typedef struct {
    uint64_t number; // An integer, a truth value, or the length of a text.
    uint64_t parts; // The items of an array, or the keys and values of a map.
    const unsigned char *after; // Its text, its first part, or the next item.
    bool is_text;
} item;

static item item_at(const unsigned char *at) {
    const unsigned tag = *at++;
    if (tag < 0x80) return (item){.number = tag, .after = at};
    if (tag < 0xa0)
        return (item){.parts = (tag < 0x90 ? 2 : 1) * (uint64_t)(tag & 15), .after = at};
    if (tag < 0xc0) return (item){.number = tag & 31, .after = at, .is_text = true};
    if (tag == 0xc2 || tag == 0xc3) return (item){.number = tag & 1, .after = at};
    if (tag < 0xcc || (tag > 0xcf && tag < 0xd9) || tag > 0xdf)
        fault("metadata has the tag %#x", tag);
    uint64_t number = 0;
    int bytes = tag <= 0xcf ? 1 << (tag - 0xcc) : tag <= 0xdb ? 1 << (tag - 0xd9) : 2 << (tag & 1);
    while (bytes-- > 0) number = number << 8 | *at++;
    if (tag <= 0xdb) return (item){.number = number, .after = at, .is_text = tag >= 0xd9};
    return (item){.parts = (tag >= 0xde ? 2 : 1) * number, .after = at};
}

static const unsigned char *skip(const unsigned char *at) {
    for (uint64_t left = 1; left > 0; left--) {
        const item next = item_at(at);
        at = next.after + (next.is_text ? next.number : 0);
        left += next.parts;
    }
    return at;
}

static bool starts_with(item text, const char *start) {
    return text.is_text && text.number >= strlen(start) &&
           memcmp(text.after, start, strlen(start)) == 0;
}

static bool equals(item text, const char *other) {
    return text.number == strlen(other) && starts_with(text, other);
}

// All zero if the map lacks the key.
static item member(item map, const char *key) {
    const unsigned char *at = map.after;
    for (uint64_t n = 0; n < map.parts; n += 2, at = skip(skip(at)))
        if (equals(item_at(at), key)) return item_at(skip(at));
    return (item){0};
}

static kernel_metadata describe(item kernel) {
    kernel_metadata facts = {.frame_bytes = member(kernel, ".private_segment_fixed_size").number,
                             .most_threads = member(kernel, ".max_flat_workgroup_size").number,
                             .uses_dynamic_stack = member(kernel, ".uses_dynamic_stack").number};
    const item arguments = member(kernel, ".args");
    const unsigned char *at = arguments.after;
    for (uint64_t n = 0; n < arguments.parts; n++, at = skip(at)) {
        const item argument = item_at(at), kind = member(argument, ".value_kind");
        const uint64_t offset = member(argument, ".offset").number;
        if (!starts_with(kind, "hidden_"))
            facts.explicit_bytes = offset + member(argument, ".size").number;
        if (equals(kind, "hidden_block_count_x")) facts.block_count_offset = offset;
        if (equals(kind, "hidden_group_size_x")) facts.group_size_offset = offset;
    }
    return facts;
}

kernel_metadata read_metadata(const loaded_symbol *kernel) {
    const item kernels = member(item_at(kernel->metadata), "amdhsa.kernels");
    const unsigned char *at = kernels.after;
    for (uint64_t n = 0; n < kernels.parts; n++, at = skip(at))
        if (equals(member(item_at(at), ".symbol"), kernel->name)) return describe(item_at(at));
    fault("%s has no metadata", kernel->name);
}
