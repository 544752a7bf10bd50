#include "migrate/types.h"

#include <dwarf.h>
#include <search.h>
#include <stdlib.h>

// An entry of a search tree: `key` is a DIE's address, or a signature.
typedef struct {
    const void *key;
    c_type *type;
} known_type;

static void *types_by_die, *types_by_signature;

static int compare_addresses(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)((const known_type *)left)->key;
    const uintptr_t b = (uintptr_t)((const known_type *)right)->key;
    return (a > b) - (a < b);
}

static int compare_signatures(const void *left, const void *right) {
    return strcmp(((const known_type *)left)->key, ((const known_type *)right)->key);
}

typedef int key_order(const void *, const void *);

static c_type *recall(void *const *tree, key_order *order, const void *key) {
    known_type **found = (known_type **)tfind(&(known_type){key, NULL}, tree, order);
    return found ? (*found)->type : NULL;
}

static ferry_status remember(void **tree, key_order *order, const void *key, c_type *type) {
    known_type *entry = allocate_forever(sizeof *entry);
    if (!entry) return out_of_memory();
    *entry = (known_type){key, type};
    if (tsearch(entry, tree, order)) return FERRY_OK;
    take_back(entry);
    return out_of_memory();
}

static const char *name_of(Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return name ? name : "";
}

static bool is_aggregate_tag(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// Strips typedefs and qualifiers. False for void.
static bool peel(Dwarf_Die *die, Dwarf_Die *bare) {
    Dwarf_Attribute unit; // With -fdebug-types-section, the definition is in a unit of its own.
    if (dwarf_peel_type(die, bare) != 0) return false;
    return !dwarf_attr(bare, DW_AT_signature, &unit) || dwarf_formref_die(&unit, bare);
}

static bool referenced_type(Dwarf_Die *die, Dwarf_Die *bare) {
    Dwarf_Die named;
    return die_type(die, &named) && peel(&named, bare);
}

static size_t member_offset(Dwarf_Die *field) {
    return die_number(field, DW_AT_data_member_location, 0);
}

static bool is_plain_member(Dwarf_Die *field) {
    return dwarf_tag(field) == DW_TAG_member && !dwarf_hasattr(field, DW_AT_bit_size);
}

// 0 for a flexible or variable dimension.
static size_t dimension_length(Dwarf_Die *dimension) {
    return die_number(dimension, DW_AT_count, die_number(dimension, DW_AT_upper_bound, -1) + 1);
}

// A signature is the same in each source file that defines a type. It only names the structs that
// members refer to, because some files see those as incomplete.
static void print_signature(FILE *out, Dwarf_Die *die, bool with_members) {
    const int tag = dwarf_tag(die);
    Dwarf_Die inner;
    fprintf(out, "%d", tag);
    if (is_aggregate_tag(tag)) {
        fputs(name_of(die), out);
        if (!with_members && *name_of(die)) return;
        fprintf(out, "/%d{", dwarf_bytesize(die));
        FOR_EACH_CHILD(field, die) {
            if (!is_plain_member(field)) continue;
            fprintf(out, "%s@%zu:", name_of(field), member_offset(field));
            if (referenced_type(field, &inner)) print_signature(out, &inner, false);
        }
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_array_type) {
        FOR_EACH_CHILD(dimension, die) fprintf(out, "[%zu]", dimension_length(dimension));
        fputc('(', out);
        if (referenced_type(die, &inner)) print_signature(out, &inner, false);
    } else {
        // Compilers spell `unsigned long` differently, but `char` must differ from `int8_t`.
        fprintf(out, "/%d/%d/%d", dwarf_bytesize(die), (int)die_number(die, DW_AT_encoding, 0),
                strcmp(name_of(die), "char") == 0);
    }
    fputc(';', out);
}

static ferry_status new_type(Dwarf_Die *die, type_kind kind, c_type **type) {
    c_type *made = allocate_forever(sizeof *made);
    if (!made) return out_of_memory();
    *type = made;
    Dwarf_Word size = 0;
    if (dwarf_aggregate_size(die, &size) != 0) size = 0;
    **type =
        (c_type){.kind = kind, .name = name_of(die), .size = size, .alignment = 1, .die = *die};
    if (kind != TYPE_STRUCT && kind != TYPE_UNION && kind != TYPE_VIEW && size)
        (*type)->alignment = size & -size;
    return FERRY_OK;
}

// A typedef may ask for more alignment than the type behind it.
static size_t declared_alignment(Dwarf_Die *field) {
    Dwarf_Die named;
    return die_number(field, DW_AT_alignment,
                      die_type(field, &named) ? die_number(&named, DW_AT_alignment, 1) : 1);
}

static ferry_status read_members(c_type *type) {
    type->alignment = die_number(&type->die, DW_AT_alignment, 1);
    FOR_EACH_CHILD(field, &type->die) {
        Dwarf_Die die;
        member added = {dwarf_diename(field), member_offset(field), NULL};
        type->has_bit_fields |= dwarf_hasattr(field, DW_AT_bit_size) != 0;
        if (!is_plain_member(field) || !die_type(field, &die)) continue;
        FERRY_TRY(type_of(&die, &added.type));
        if (!added.type) continue;
        FERRY_TRY(APPEND(&type->members, added));
        if (added.type->alignment > type->alignment) type->alignment = added.type->alignment;
        if (declared_alignment(field) > type->alignment)
            type->alignment = declared_alignment(field);
        const bool flexible = added.type->kind == TYPE_ARRAY && added.type->size == 0;
        type->tail = flexible ? type_without_arrays(added.type) : added.type->tail;
        type->tail_offset = added.offset + (flexible ? 0 : added.type->tail_offset);
    }
    if (type->kind != TYPE_STRUCT || (type->tail && type->tail->size == 0)) type->tail = NULL;
    while (type->size % type->alignment) type->alignment /= 2; // A packed struct.
    return FERRY_OK;
}

// Wraps `*type` in this dimension and those after it.
static ferry_status add_dimensions(Dwarf_Die *array, Dwarf_Die *dimension, c_type **type) {
    Dwarf_Die next;
    if (dwarf_siblingof(dimension, &next) == 0) FERRY_TRY(add_dimensions(array, &next, type));
    c_type *element = *type;
    FERRY_TRY(new_type(array, TYPE_ARRAY, type));
    (*type)->element = element;
    (*type)->size = element->size * dimension_length(dimension);
    (*type)->alignment = element->alignment;
    return FERRY_OK;
}

static ferry_status build_array(Dwarf_Die *die, c_type **type) {
    Dwarf_Die element, dimension;
    if (dwarf_hasattr(die, DW_AT_GNU_vector) || !die_type(die, &element) ||
        !first_child(die, &dimension))
        return new_type(die, TYPE_DATA, type);
    FERRY_TRY(type_of(&element, type));
    return *type ? add_dimensions(die, &dimension, type) : FERRY_OK;
}

static type_kind pointer_kind(Dwarf_Die *die) {
    Dwarf_Die target;
    if (!referenced_type(die, &target)) return TYPE_POINTER;
    if (dwarf_tag(&target) == DW_TAG_subroutine_type) return TYPE_FUNCTION_POINTER;
    return strcmp(name_of(&target), "ferry_impl_space") == 0 ? TYPE_DATA : TYPE_POINTER;
}

static ferry_status build_type(Dwarf_Die *die, c_type **type) {
    static const char view_prefix[] = "ferry_impl_view_";
    switch (dwarf_tag(die)) {
    case DW_TAG_array_type:
        return build_array(die, type);
    case DW_TAG_pointer_type:
        return new_type(die, pointer_kind(die), type);
    case DW_TAG_union_type:
        FERRY_TRY(new_type(die, TYPE_UNION, type));
        return read_members(*type);
    case DW_TAG_structure_type: {
        const bool is_view = strncmp(name_of(die), view_prefix, sizeof view_prefix - 1) == 0;
        FERRY_TRY(new_type(die, is_view ? TYPE_VIEW : TYPE_STRUCT, type));
        return read_members(*type);
    }
    default:
        return new_type(die, TYPE_DATA, type);
    }
}

// After a failure, frees what build_type() has made of `die`, but not the types that it refers to.
static ferry_status discard_on_failure(ferry_status status, const Dwarf_Die *die, c_type **type) {
    if (status == FERRY_OK) return status;
    for (c_type *part = *type, *inner; part && part->die.addr == die->addr; part = inner) {
        inner = part->kind == TYPE_ARRAY ? part->element : NULL;
        free(part->members.items);
        take_back(part);
    }
    *type = NULL;
    return status;
}

static ferry_status share_or_build(Dwarf_Die *die, const char *signature, c_type **type) {
    *type = recall(&types_by_signature, compare_signatures, signature);
    if (*type) return FERRY_OK;
    const size_t bytes = strlen(signature) + 1;
    char *kept = allocate_forever(bytes);
    if (!kept) return out_of_memory();
    memcpy(kept, signature, bytes);
    ferry_status status = build_type(die, type);
    if (status == FERRY_OK) status = remember(&types_by_signature, compare_signatures, kept, *type);
    if (status != FERRY_OK) take_back(kept);
    return discard_on_failure(status, die, type);
}

static ferry_status read_type(Dwarf_Die *die, c_type **type) {
    char *signature = NULL;
    size_t length;
    FILE *out = open_memstream(&signature, &length);
    if (!out) return out_of_memory();
    print_signature(out, die, true);
    ferry_status status = fclose(out) == 0 ? FERRY_OK : out_of_memory();
    if (status == FERRY_OK) status = share_or_build(die, signature, type);
    free(signature);
    return status;
}

// Another source file may complete the struct. If several do so differently, it stays unknown.
static ferry_status find_definition(Dwarf_Die *declaration, c_type **type) {
    die_list definitions = {0};
    ferry_status status = debug_info_structs_named(name_of(declaration), &definitions);
    for (size_t d = 0; d < definitions.count && status == FERRY_OK; d++) {
        c_type *previous = *type;
        status = type_of(&definitions.items[d], type);
        if (d == 0 || *type == previous) continue;
        *type = NULL;
        break;
    }
    free(definitions.items);
    return status;
}

ferry_status type_of(Dwarf_Die *die, c_type **type) {
    Dwarf_Die bare;
    *type = NULL;
    if (!peel(die, &bare) || dwarf_tag(&bare) == DW_TAG_subroutine_type) return FERRY_OK;
    if (is_aggregate_tag(dwarf_tag(&bare)) && dwarf_hasattr(&bare, DW_AT_declaration))
        return find_definition(&bare, type);
    *type = recall(&types_by_die, compare_addresses, bare.addr);
    if (*type) return FERRY_OK;
    // Two files may mean different structs by one tag, so only types without a target are shared.
    const int tag = dwarf_tag(&bare);
    const bool is_shared = tag != DW_TAG_pointer_type && tag != DW_TAG_array_type;
    ferry_status status = is_shared ? read_type(&bare, type) : build_type(&bare, type);
    if (status == FERRY_OK) status = remember(&types_by_die, compare_addresses, bare.addr, *type);
    return is_shared ? status : discard_on_failure(status, &bare, type);
}

ferry_status type_target(c_type *pointer, c_type **target) {
    Dwarf_Die die;
    if (!pointer->target_is_known && die_type(&pointer->die, &die)) {
        FERRY_TRY(type_of(&die, target));
        *target = type_without_arrays(*target);
        pointer->element = *target && (*target)->size ? *target : NULL;
    }
    pointer->target_is_known = true;
    *target = pointer->element;
    return FERRY_OK;
}

ferry_status type_of_witness(const void *witness, c_type **type) {
    Dwarf_Die variable, pointer, target;
    *type = NULL;
    FERRY_TRY(debug_info_witness(witness, &variable));
    return peel(&variable, &pointer) && die_type(&pointer, &target) ? type_of(&target, type)
                                                                    : FERRY_OK;
}

bool type_matches(c_type *type, c_type *wanted) {
    if (!wanted) return type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER;
    if (type == wanted) return true;
    c_type *a, *b;
    if (type->kind != TYPE_POINTER || wanted->kind != TYPE_POINTER ||
        type_target(type, &a) != FERRY_OK || type_target(wanted, &b) != FERRY_OK)
        return false;
    return a == b || (a && b && type_matches(a, b));
}

static bool has_at(c_type *type, size_t offset, c_type *wanted);

static const member *member_with(c_type *type, size_t offset, c_type *wanted) {
    FOR_EACH(field, &type->members) {
        if (offset < field->offset) break;
        const size_t within = offset - field->offset;
        const bool open_ended =
            type->tail && field == &type->members.items[type->members.count - 1];
        if ((within < field->type->size || open_ended) && has_at(field->type, within, wanted))
            return field;
    }
    return NULL;
}

static bool has_at(c_type *type, size_t offset, c_type *wanted) {
    if (offset == 0 && type_matches(type, wanted)) return true;
    if (type->kind != TYPE_ARRAY) return member_with(type, offset, wanted) != NULL;
    return type->element->size && has_at(type->element, offset % type->element->size, wanted);
}

bool type_holds(c_type *outer, size_t offset, c_type *inner) {
    return has_at(outer, outer->tail || offset == 0 ? offset : offset % outer->size, inner);
}

bool type_has_storage(const c_type *outer, size_t offset) {
    if (outer->tail && offset >= outer->tail_offset)
        return type_has_storage(outer->tail, offset - outer->tail_offset);
    if (outer->kind == TYPE_ARRAY) return outer->size && type_has_storage(outer->element, offset);
    if (outer->kind == TYPE_DATA) return outer->size == 1;
    FOR_EACH(field, &outer->members) {
        const size_t within = offset % outer->size - field->offset;
        if (within < field->type->size && type_has_storage(field->type, within)) return true;
    }
    return false;
}

void type_print_field(FILE *out, c_type *type, size_t offset) {
    while (type->kind != TYPE_VIEW) {
        const member *field = member_with(type, offset, NULL);
        if (type->kind == TYPE_ARRAY && type->element->size) {
            fprintf(out, "[%zu]", offset / type->element->size);
            type = type->element;
            offset %= type->size;
            continue;
        }
        // A mark may have declared a pointer where the type has none.
        FOR_EACH(other, &type->members)
            if (!field && offset - other->offset < other->type->size) field = other;
        if (!field) return;
        if (field->name) fprintf(out, ".%s", field->name);
        offset -= field->offset;
        type = field->type;
    }
}
