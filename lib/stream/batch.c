// A graph is made for a sequence of kernels the second time that it is seen, since making one costs
// more than launching them. After that, only the calls that have changed are updated.
#include "stream/batch.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum {
    MOST_HELD_CALLS = 512,
    MOST_HELD_PARAMETERS = 32 * MOST_HELD_CALLS,
    FEWEST_GRAPH_CALLS = 3,
    MOST_GRAPHS = 32,
};

typedef struct {
    uint64_t hash, last_used; // Of its kernels alone; 0 while the place is empty.
    int count;
    ferry_impl_kernel_call *call; // As the graph has them, before their parameters. NULL at first.
    void *graph;
} known_sequence;

struct ferry_impl_batch {
    int count;
    size_t parameter_count;
    uint64_t hash, clock;
    known_sequence sequence[MOST_GRAPHS];
    ferry_impl_kernel_call call[MOST_HELD_CALLS];
    uint64_t parameters[MOST_HELD_PARAMETERS];
};

ferry_impl_batch *ferry_impl_batch_create(void) { return calloc(1, sizeof(ferry_impl_batch)); }

static void forget_sequence(known_sequence *sequence, ferry_space space) {
    if (sequence->graph) space->backend->destroy_graph(space, sequence->graph);
    free(sequence->call);
    *sequence = (known_sequence){0};
}

void ferry_impl_batch_destroy(ferry_impl_batch *batch, ferry_space space) {
    for (int n = 0; batch && n < MOST_GRAPHS; n++) forget_sequence(&batch->sequence[n], space);
    free(batch);
}

static void copy_call(ferry_impl_kernel_call *to, uint64_t *parameters,
                      const ferry_impl_kernel_call *from) {
    *to = *from;
    to->parameters = memcpy(parameters, from->parameters, from->count * sizeof *parameters);
}

bool ferry_impl_batch_add(ferry_impl_batch *batch, const ferry_impl_kernel_call *call) {
    if (batch->count == MOST_HELD_CALLS ||
        batch->parameter_count + call->count > MOST_HELD_PARAMETERS)
        return false;
    copy_call(&batch->call[batch->count++], batch->parameters + batch->parameter_count, call);
    batch->parameter_count += call->count;
    batch->hash = (batch->hash ^ (uintptr_t)call->kernel) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return true;
}

static bool has_held_kernels(const known_sequence *sequence, const ferry_impl_batch *batch) {
    if (sequence->hash != batch->hash || sequence->count != batch->count) return false;
    for (int n = 0; sequence->call && n < batch->count; n++)
        if (sequence->call[n].kernel != batch->call[n].kernel ||
            sequence->call[n].count != batch->call[n].count)
            return false;
    return true;
}

// NULL at first sight, when the sequence takes the place of the least recently used.
static known_sequence *recall_sequence(ferry_impl_batch *batch, ferry_space space) {
    known_sequence *oldest = batch->sequence;
    for (known_sequence *known = oldest; known < batch->sequence + MOST_GRAPHS; known++) {
        if (has_held_kernels(known, batch)) return known->last_used = ++batch->clock, known;
        if (known->last_used < oldest->last_used) oldest = known;
    }
    forget_sequence(oldest, space);
    *oldest = (known_sequence){batch->hash, ++batch->clock, batch->count, NULL, NULL};
    return NULL;
}

static ferry_status build_held_graph(known_sequence *known, const ferry_impl_batch *batch,
                                     const ferry_impl_device_stream *stream) {
    known->call = malloc((size_t)batch->count * sizeof *known->call +
                         batch->parameter_count * sizeof(uint64_t));
    if (!known->call) return FERRY_ERR_NOMEM;
    uint64_t *parameters = (uint64_t *)(known->call + batch->count);
    for (int n = 0; n < batch->count; parameters += batch->call[n++].count)
        copy_call(&known->call[n], parameters, &batch->call[n]);
    return stream->space->backend->build_graph(stream, known->call, known->count, &known->graph);
}

static bool is_same_call(const ferry_impl_kernel_call *a, const ferry_impl_kernel_call *b) {
    return a->tag == b->tag && memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 &&
           memcmp(a->parameters + 1, b->parameters + 1, (a->count - 1) * sizeof(uint64_t)) == 0;
}

static ferry_status update_held_graph(known_sequence *known, const ferry_impl_batch *batch,
                                      const ferry_impl_device_stream *stream) {
    for (int n = 0; n < batch->count; n++) {
        if (is_same_call(&known->call[n], &batch->call[n])) continue;
        copy_call(&known->call[n], known->call[n].parameters, &batch->call[n]);
        FERRY_TRY(stream->space->backend->update_graph(stream, known->graph, n, &known->call[n]));
    }
    return FERRY_OK;
}

// Where no graph can be had, single launches either work or tell which call is at fault.
static void *graph_of_held_calls(ferry_impl_batch *batch, const ferry_impl_device_stream *stream) {
    known_sequence *known =
        batch->count >= FEWEST_GRAPH_CALLS ? recall_sequence(batch, stream->space) : NULL;
    if (!known) return NULL;
    if ((known->graph ? update_held_graph : build_held_graph)(known, batch, stream) != FERRY_OK)
        forget_sequence(known, stream->space);
    return known->graph;
}

ferry_status ferry_impl_batch_submit(ferry_impl_batch *batch,
                                     const ferry_impl_device_stream *stream, uint16_t *failed) {
    const ferry_impl_backend *backend = stream->space->backend;
    void *graph = graph_of_held_calls(batch, stream);
    ferry_status status = graph ? backend->launch_graph(stream, graph) : FERRY_OK;
    *failed = 0;
    for (int n = 0; !graph && n < batch->count && status == FERRY_OK; n++)
        if ((status = backend->launch(stream, &batch->call[n])) != FERRY_OK)
            *failed = batch->call[n].tag;
    batch->count = 0;
    batch->parameter_count = batch->hash = 0;
    return status;
}
