// The unwinder gives each frame's registers, and the debug information its variables' places.
#include "migrate/stack.h"

#include <unwind.h>

// DWARF's numbers for the registers that variables are placed by.
#ifdef __aarch64__
enum { STACK_REGISTER = 31, FRAME_REGISTER = 29 };
#elif defined(__powerpc64__)
enum { STACK_REGISTER = 1, FRAME_REGISTER = 31 };
#else
enum { STACK_REGISTER = 7, FRAME_REGISTER = 6 };
#endif

// A function's frame, as it stands while the function waits for a call.
typedef struct {
    uintptr_t resume; // Where that call returns to.
    uintptr_t stack_pointer, frame_pointer;
    uintptr_t top, return_address;
} frame;

typedef struct {
    uintptr_t address;
    frame holder, callee, latest;
} frame_search;

// The unwinder's "frame address" is the callee's, so a frame's top arrives with its caller.
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    frame_search *search = data;
    const frame next = {_Unwind_GetIP(context), _Unwind_GetCFA(context),
                        _Unwind_GetGR(context, FRAME_REGISTER), 0, 0};
    search->latest.top = next.stack_pointer;
    search->latest.return_address = next.resume;
    if (search->latest.resume && search->address >= search->latest.stack_pointer &&
        search->address < search->latest.top) {
        search->holder = search->latest;
        return _URC_END_OF_STACK;
    }
    search->callee = search->latest;
    search->latest = next;
    return _URC_NO_REASON;
}

static frame_search find_frame(uintptr_t address) {
    frame_search search = {.address = address};
    _Unwind_Backtrace(visit_frame, &search);
    return search;
}

static uintptr_t register_value(const frame *live, unsigned number) {
    if (number == STACK_REGISTER) return live->stack_pointer;
    return number == FRAME_REGISTER ? live->frame_pointer : 0;
}

// What the function's variables are placed relative to, or 0.
static uintptr_t frame_base(const frame *live, Dwarf_Die *function) {
    Dwarf_Attribute base;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(function, DW_AT_frame_base, &base) ||
        dwarf_getlocation(&base, &operations, &count) != 0 || count != 1)
        return 0;
    if (operations->atom == DW_OP_call_frame_cfa) return live->top;
    return register_value(live, operations->atom - DW_OP_reg0);
}

typedef struct {
    const frame *live;
    Dwarf_Addr call;
    uintptr_t base, address;
    region found;
    c_type *type;
} variable_search;

// Where a variable starts, if a location says that it, or a piece of it, is in the frame; else 0.
static uintptr_t start_in_frame(const variable_search *search, const Dwarf_Op *operations,
                                size_t count) {
    size_t passed = 0, first = 0;
    for (size_t end = 0; end <= count; end++) {
        if (end < count && operations[end].atom == DW_OP_bit_piece) return 0;
        if (end < count && operations[end].atom != DW_OP_piece) continue;
        const Dwarf_Op *place = &operations[first];
        const uintptr_t origin = end != first + 1 ? 0
                                 : place->atom == DW_OP_fbreg
                                     ? search->base
                                     : register_value(search->live, place->atom - DW_OP_breg0);
        if (origin) return origin + place->number - passed;
        if (end < count) passed += operations[end].number;
        first = end + 1;
    }
    return 0;
}

// An optimiser may say that the variable is in registers for a while, but it keeps one slot.
static void consider_variable(variable_search *search, Dwarf_Die *variable) {
    Dwarf_Attribute location;
    Dwarf_Die die;
    Dwarf_Addr base, low, high;
    Dwarf_Op *operations;
    size_t count;
    uintptr_t start = 0;
    if (!dwarf_attr(variable, DW_AT_location, &location)) return;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&location, next, &base, &low, &high,
                                                        &operations, &count)) > 0;) {
        const uintptr_t here = start_in_frame(search, operations, count);
        if (here && (!start || (low <= search->call && search->call < high))) start = here;
    }
    c_type *type;
    if (!start || start > search->address || !die_type(variable, &die) ||
        type_of(&die, &type) != FERRY_OK || !type || search->address - start >= type->size ||
        type->size <= search->found.size)
        return;
    search->found = (region){REGION_VARIABLE, start, type->size, type_without_arrays(type)};
    search->type = type;
}

// Variables of scopes that are not entered may share the slot, and are left out.
static void search_scope(variable_search *search, Dwarf_Die *scope) {
    if (dwarf_tag(scope) == DW_TAG_subprogram) search->base = frame_base(search->live, scope);
    FOR_EACH_CHILD(child, scope) {
        const int tag = dwarf_tag(child);
        if (is_scope(tag) && dwarf_haspc(child, search->call) == 1) search_scope(search, child);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
            is_scope(dwarf_tag(scope)))
            consider_variable(search, child);
    }
}

static bool search_frame(const frame *live, uintptr_t address, region *found, c_type **type) {
    variable_search search = {.live = live, .address = address};
    Dwarf_Die unit;
    if (!live->resume || !debug_info_unit(live->resume - 1, &unit, &search.call)) return false;
    search_scope(&search, &unit);
    if (!search.type) return false;
    *found = search.found;
    *type = search.type;
    return true;
}

// AddressSanitizer places variables itself, and knows their bounds.
__attribute__((weak, visibility("default"))) const char *
__asan_locate_address(void *address, char *name, size_t name_size, void **start, size_t *size);

static bool ask_sanitizer(uintptr_t address, region *found) {
    void *start = NULL;
    size_t size = 0;
    if (!__asan_locate_address) return false;
    __asan_locate_address((void *)address, NULL, 0, &start, &size);
    if (address - (uintptr_t)start >= size) return false;
    *found = (region){REGION_VARIABLE, (uintptr_t)start, size, NULL};
    return true;
}

// A struct that is passed by value lies in the frame of its function's caller.
bool stack_find_variable(uintptr_t address, region *found, c_type **type) {
    *type = NULL;
    if (ask_sanitizer(address, found)) return true;
    const frame_search search = find_frame(address);
    return search.holder.resume && (search_frame(&search.holder, address, found, type) ||
                                    search_frame(&search.callee, address, found, type));
}

activation stack_activation_of(uintptr_t address) {
    const frame holder = find_frame(address).holder;
    return (activation){pthread_self(), holder.top, holder.return_address};
}

bool stack_has_returned(const activation *call) {
    if (!call->top || !pthread_equal(call->thread, pthread_self())) return false;
    const frame holder = find_frame(call->top - 1).holder;
    if (!holder.resume) return call->top <= (uintptr_t)__builtin_frame_address(0);
    return holder.top != call->top || holder.return_address != call->return_address;
}
