#include "copy/plan.h"

#include <stdlib.h>

enum { WIDEST_WORD = 16 };

static int64_t stride_at(ferry_impl_plan_axis axis, ferry_impl_end end) {
    return end == FERRY_IMPL_TO ? axis.to : axis.from;
}

static void advance_plan(ferry_impl_plan *plan, ferry_impl_plan_axis axis, int64_t steps) {
    plan->to += steps * axis.to;
    plan->from += steps * axis.from;
}

ferry_impl_plan ferry_impl_plan_make(const ferry_impl_any_view *to, ferry_impl_view_type to_type,
                                     const ferry_impl_any_view *from,
                                     ferry_impl_view_type from_type) {
    ferry_impl_plan plan = {
        .to = to->data, .from = from->data, .to_space = to->space, .from_space = from->space};
    for (int axis = 0; axis < to_type.rank; axis++) {
        // The stride of a single index is never used, and may be anything.
        const bool moves = to->axes[axis].extent > 1;
        plan.axes[plan.rank++] = (ferry_impl_plan_axis){
            to->axes[axis].extent, moves ? to->axes[axis].stride * (int64_t)to_type.size : 0,
            moves ? from->axes[axis].stride * (int64_t)from_type.size : 0};
    }
    if (to_type.kind == from_type.kind && to_type.size == from_type.size) {
        plan.to_item = plan.from_item = (ferry_impl_item){FERRY_IMPL_OPAQUE, 1};
        plan.axes[plan.rank++] = (ferry_impl_plan_axis){(int64_t)to_type.size, 1, 1};
    } else {
        plan.to_item = (ferry_impl_item){to_type.kind, (int)to_type.size};
        plan.from_item = (ferry_impl_item){from_type.kind, (int)from_type.size};
    }
    return plan;
}

// Axes along which `end` stands still go outermost.
static uint64_t sorting_key(ferry_impl_plan_axis axis, ferry_impl_end end) {
    return (uint64_t)stride_at(axis, end) - 1;
}

static void sort_plan_axes(ferry_impl_plan *plan, ferry_impl_end end) {
    int sorted = 0;
    for (int number = 0; number < plan->rank; number++) {
        ferry_impl_plan_axis axis = plan->axes[number];
        if (axis.extent == 1 || (axis.to == 0 && axis.from == 0)) continue;
        if (stride_at(axis, end) < 0) {
            advance_plan(plan, axis, axis.extent - 1);
            axis = (ferry_impl_plan_axis){axis.extent, -axis.to, -axis.from};
        }
        int place = sorted++;
        for (; place > 0 && sorting_key(plan->axes[place - 1], end) < sorting_key(axis, end);
             place--)
            plan->axes[place] = plan->axes[place - 1];
        plan->axes[place] = axis;
    }
    plan->rank = sorted;
}

static bool continues_axis(ferry_impl_plan_axis outer, ferry_impl_plan_axis inner) {
    return (uint64_t)outer.to == (uint64_t)inner.to * (uint64_t)inner.extent &&
           (uint64_t)outer.from == (uint64_t)inner.from * (uint64_t)inner.extent;
}

void ferry_impl_plan_normalize(ferry_impl_plan *plan, ferry_impl_end end) {
    sort_plan_axes(plan, end);
    int kept = 0;
    for (int number = 0; number < plan->rank; number++) {
        ferry_impl_plan_axis axis = plan->axes[number];
        if (kept > 0 && continues_axis(plan->axes[kept - 1], axis))
            axis.extent *= plan->axes[--kept].extent;
        plan->axes[kept++] = axis;
    }
    if (kept == 0)
        plan->axes[kept++] = (ferry_impl_plan_axis){1, plan->to_item.size, plan->from_item.size};
    plan->rank = kept;
}

void ferry_impl_plan_widen(ferry_impl_plan *plan) {
    ferry_impl_plan_axis *bytes = &plan->axes[plan->rank - 1];
    if (plan->to_item.kind != FERRY_IMPL_OPAQUE || bytes->to != 1 || bytes->from != 1) return;
    uint64_t bits = (uintptr_t)plan->to | (uintptr_t)plan->from | (uint64_t)bytes->extent;
    for (int axis = 0; axis < plan->rank - 1; axis++)
        bits |= (uint64_t)plan->axes[axis].to | (uint64_t)plan->axes[axis].from;
    const int word = 1 << __builtin_ctzll(bits | WIDEST_WORD);
    plan->to_item.size = plan->from_item.size = word;
    *bytes = (ferry_impl_plan_axis){bytes->extent / word, word, word};
    if (bytes->extent == 1 && plan->rank > 1) plan->rank--;
}

int64_t ferry_impl_plan_count(const ferry_impl_plan *plan) {
    int64_t count = 1;
    for (int axis = 0; axis < plan->rank; axis++) count *= plan->axes[axis].extent;
    return count;
}

bool ferry_impl_plan_is_packed(const ferry_impl_plan *plan, ferry_impl_end end) {
    int64_t stride = end == FERRY_IMPL_TO ? plan->to_item.size : plan->from_item.size;
    for (int axis = plan->rank - 1; axis >= 0; axis--) {
        if (plan->axes[axis].extent > 1 && stride_at(plan->axes[axis], end) != stride) return false;
        stride *= plan->axes[axis].extent;
    }
    return true;
}

ferry_impl_plan ferry_impl_plan_redirect(const ferry_impl_plan *plan, ferry_impl_end end,
                                         ferry_space space, void *buffer, ferry_impl_item item) {
    ferry_impl_plan result = *plan;
    if (end == FERRY_IMPL_TO) {
        result.to = buffer;
        result.to_space = space;
        result.to_item = item;
    } else {
        result.from = buffer;
        result.from_space = space;
        result.from_item = item;
    }
    int64_t stride = item.size;
    for (int axis = plan->rank - 1; axis >= 0; axis--) {
        *(end == FERRY_IMPL_TO ? &result.axes[axis].to : &result.axes[axis].from) = stride;
        stride *= plan->axes[axis].extent;
    }
    return result;
}

// A chunk holds `*length` indices of the axis returned, all of those inside it, and one of each
// outside it.
static int chunked_axis(const ferry_impl_plan *plan, int64_t capacity, int64_t *length) {
    int axis = plan->rank - 1;
    for (; axis > 0 && plan->axes[axis].extent <= capacity; axis--)
        capacity /= plan->axes[axis].extent;
    *length = capacity;
    return axis;
}

int64_t ferry_impl_plan_chunk_count(const ferry_impl_plan *plan, int64_t capacity) {
    int64_t length = 0;
    const int cut = chunked_axis(plan, capacity, &length);
    int64_t count = ferry_impl_divide_up(plan->axes[cut].extent, length);
    for (int axis = 0; axis < cut; axis++) count *= plan->axes[axis].extent;
    return count;
}

ferry_impl_plan ferry_impl_plan_chunk(const ferry_impl_plan *plan, int64_t capacity,
                                      int64_t number) {
    ferry_impl_plan chunk = *plan;
    int64_t length = 0;
    for (int cut = chunked_axis(plan, capacity, &length); cut >= 0; cut--, length = 1) {
        const ferry_impl_plan_axis axis = plan->axes[cut];
        const int64_t pieces = ferry_impl_divide_up(axis.extent, length);
        const int64_t first = number % pieces * length;
        advance_plan(&chunk, axis, first);
        chunk.axes[cut].extent = ferry_impl_least(length, axis.extent - first);
        number /= pieces;
    }
    return chunk;
}

int ferry_impl_plan_source_axis(const ferry_impl_plan *plan) {
    int best = plan->rank - 1;
    for (int axis = plan->rank - 2; axis >= 0; axis--)
        if (plan->axes[axis].from != 0 &&
            llabs(plan->axes[axis].from) < llabs(plan->axes[best].from))
            best = axis;
    return best;
}
