// Launching kernels, singly and as graphs. plugin/passes/prologue.cpp starts each kernel with the
// two steps that these launches rely on: it waits for the kernel before it, and it stores its tag.
#include <stdlib.h>

#include "backend/cuda/cuda.h"
#include "base/error.h"

enum {
    ATTRIBUTE_COOPERATIVE = 2,
    ATTRIBUTE_DEPENDENT_LAUNCH = 6,
    PROGRAMMATIC_PORT = 1,
    PROGRAMMATIC_EDGE = 1,
    TAG_SHIFT = 48, // No address has more bits.
};

// The `extra` argument of a launch, which gives all parameters in one buffer.
typedef struct {
    void *list[5];
    size_t bytes;
} parameter_buffer;

static void **pack_parameters(const ferry_impl_device_stream *stream, ferry_impl_kernel_call *call,
                              parameter_buffer *buffer) {
    call->parameters[0] = (uint64_t)call->tag << TAG_SHIFT | (uintptr_t)stream->last_started;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's names for the next two entries.
    *buffer = (parameter_buffer){{(void *)1, call->parameters, (void *)2, &buffer->bytes, NULL},
                                 call->count * sizeof(uint64_t)};
    return buffer->list;
}

static void spread(unsigned extents[3], uint32_t count, unsigned y, unsigned z) {
    extents[0] = y ? count / (y * z) : count;
    extents[1] = y ? y : 1;
    extents[2] = z ? z : 1;
}

static void shape_grid(ferry_impl_grid given, unsigned grid[3], unsigned block[3]) {
    spread(grid, given.blocks, given.shape.blocks_y, given.shape.blocks_z);
    spread(block, given.block_size, given.shape.threads_y, given.shape.threads_z);
}

// The GPU may then prepare a kernel while the last one's stores are still under way.
static bool has_dependent_launch(ferry_space space) {
    static _Atomic int numbers[FERRY_IMPL_MAX_SPACES];
    if (numbers[space->index] == 0)
        numbers[space->index] = ferry_impl_sm_number(space->architecture);
    return numbers[space->index] >= FERRY_IMPL_CU_DEPENDENT_LAUNCH_SM;
}

static ferry_status prepare_for_traits(const ferry_impl_device_stream *stream,
                                       ferry_impl_traits traits) {
    if (traits.calls_printf) ferry_impl_cu_expect_output(stream);
    return traits.recurses ? ferry_impl_cu_deepen_stack(stream->space) : FERRY_OK;
}

ferry_status ferry_impl_cu_launch_kernel(const ferry_impl_device_stream *stream,
                                         ferry_impl_kernel_call *call) {
    static const ferry_impl_cu_attribute cooperative = {.id = ATTRIBUTE_COOPERATIVE, .value = 1};
    static const ferry_impl_cu_attribute dependent = {.id = ATTRIBUTE_DEPENDENT_LAUNCH, .value = 1};
    FERRY_TRY(prepare_for_traits(stream, call->kernel->traits));
    ferry_impl_cu_launch launch = {.shared_bytes = call->grid.shared_bytes,
                                   .stream = stream->native,
                                   .attributes = call->is_cooperative ? &cooperative : &dependent,
                                   .attribute_count =
                                       call->is_cooperative || has_dependent_launch(stream->space)};
    shape_grid(call->grid, launch.grid, launch.block);
    parameter_buffer buffer;
    void **extra = pack_parameters(stream, call, &buffer);
    return ferry_impl_cu_status(
        stream->space,
        FERRY_IMPL_CU_CALL(stream->space, launch(&launch, call->kernel->handle, NULL, extra)),
        "launch this kernel");
}

typedef struct {
    void *graph, *executable; // An update names a node of the graph, so both stay.
    ferry_impl_traits traits; // Of all its kernels together.
    void *node[];
} cuda_graph;

static ferry_impl_cu_node node_of_call(const ferry_impl_device_stream *stream,
                                       ferry_impl_kernel_call *call, parameter_buffer *buffer) {
    ferry_impl_cu_node node = {.function = call->kernel->handle,
                               .shared_bytes = call->grid.shared_bytes,
                               .extra = pack_parameters(stream, call, buffer)};
    shape_grid(call->grid, node.grid, node.block);
    return node;
}

static int append_node(const ferry_impl_device_stream *stream, cuda_graph *graph, int position,
                       ferry_impl_kernel_call *call) {
    static const ferry_impl_cu_edge edge = {.from_port = PROGRAMMATIC_PORT,
                                            .type = PROGRAMMATIC_EDGE};
    parameter_buffer buffer;
    const ferry_impl_cu_node node = node_of_call(stream, call, &buffer);
    void **own = &graph->node[position];
    if (position == 0) return ferry_impl_cu.add_node(own, graph->graph, NULL, 0, &node);
    if (!ferry_impl_cu.add_edges || !has_dependent_launch(stream->space))
        return ferry_impl_cu.add_node(own, graph->graph, own - 1, 1, &node);
    const int error = ferry_impl_cu.add_node(own, graph->graph, NULL, 0, &node);
    return error ? error : ferry_impl_cu.add_edges(graph->graph, own - 1, own, &edge, 1);
}

ferry_status ferry_impl_cu_build_graph(const ferry_impl_device_stream *stream,
                                       ferry_impl_kernel_call *calls, int count, void **handle) {
    cuda_graph *graph = calloc(1, sizeof *graph + (size_t)count * sizeof graph->node[0]);
    if (!graph) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    const bool has_pushed = ferry_impl_cu_enter(stream->space);
    int error = ferry_impl_cu.create_graph(&graph->graph, 0);
    for (int n = 0; n < count && !error; n++) {
        error = append_node(stream, graph, n, &calls[n]);
        graph->traits.calls_printf |= calls[n].kernel->traits.calls_printf;
        graph->traits.recurses |= calls[n].kernel->traits.recurses;
    }
    if (!error) error = ferry_impl_cu.instantiate(&graph->executable, graph->graph, 0);
    ferry_impl_cu_leave(has_pushed);
    if (error)
        ferry_impl_cu_destroy_graph(stream->space, graph);
    else
        *handle = graph;
    return ferry_impl_cu_status(stream->space, error, "build a graph");
}

ferry_status ferry_impl_cu_update_graph(const ferry_impl_device_stream *stream, void *handle,
                                        int position, ferry_impl_kernel_call *call) {
    const cuda_graph *graph = handle;
    parameter_buffer buffer;
    const ferry_impl_cu_node node = node_of_call(stream, call, &buffer);
    return ferry_impl_cu_status(
        stream->space,
        FERRY_IMPL_CU_CALL(stream->space,
                           update_node(graph->executable, graph->node[position], &node)),
        "update a graph");
}

ferry_status ferry_impl_cu_launch_graph(const ferry_impl_device_stream *stream, void *handle) {
    const cuda_graph *graph = handle;
    FERRY_TRY(prepare_for_traits(stream, graph->traits));
    return ferry_impl_cu_status(
        stream->space,
        FERRY_IMPL_CU_CALL(stream->space, launch_graph(graph->executable, stream->native)),
        "launch a graph");
}

// The driver keeps what a launch in flight still needs.
void ferry_impl_cu_destroy_graph(ferry_space space, void *handle) {
    cuda_graph *graph = handle;
    if (graph->executable) (void)FERRY_IMPL_CU_CALL(space, destroy_executable(graph->executable));
    if (graph->graph) (void)FERRY_IMPL_CU_CALL(space, destroy_graph(graph->graph));
    free(graph);
}
