// A graph keeps its own copy of each call, as a driver's does, so a missed update shows.
#include <stdlib.h>
#include <string.h>

#include "backend/emulated/stream.h"
#include "base/error.h"

typedef struct {
    int count;
    ferry_impl_kernel_call call[]; // Their parameters follow.
} emulated_graph;

ferry_status ferry_impl_emulated_build_graph(const ferry_impl_device_stream *stream,
                                             ferry_impl_kernel_call *calls, int count,
                                             void **handle) {
    size_t bytes = sizeof(emulated_graph);
    for (int n = 0; n < count; n++) bytes += sizeof *calls + calls[n].count * sizeof(uint64_t);
    emulated_graph *graph = malloc(bytes);
    if (!graph) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    graph->count = count;
    uint64_t *parameters = (uint64_t *)(graph->call + count);
    for (int n = 0; n < count; parameters += calls[n++].count) {
        graph->call[n] = calls[n];
        graph->call[n].parameters = parameters;
        ferry_impl_emulated_update_graph(stream, graph, n, &calls[n]);
    }
    *handle = graph;
    return FERRY_OK;
}

ferry_status ferry_impl_emulated_update_graph(const ferry_impl_device_stream *stream, void *graph,
                                              int position, ferry_impl_kernel_call *call) {
    (void)stream;
    ferry_impl_kernel_call *kept = &((emulated_graph *)graph)->call[position];
    kept->grid = call->grid;
    kept->tag = call->tag;
    memcpy(kept->parameters, call->parameters, kept->count * sizeof(uint64_t));
    return FERRY_OK;
}

ferry_status ferry_impl_emulated_launch_graph(const ferry_impl_device_stream *stream,
                                              void *handle) {
    emulated_graph *graph = handle;
    for (int n = 0; n < graph->count; n++)
        FERRY_TRY(ferry_impl_emulated_launch(stream, &graph->call[n]));
    return FERRY_OK;
}

void ferry_impl_emulated_destroy_graph(ferry_space space, void *graph) {
    (void)space;
    free(graph);
}
