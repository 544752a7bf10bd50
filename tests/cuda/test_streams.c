// CUDA's streams, symbols, pitched memory and devices, from C.
#include "device.h"

enum { COUNT = 1000 };

static __global__ void append_digit(int *values, int digit) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < COUNT) values[i] = 10 * values[i] + digit;
}

static void append(cudaStream_t stream, int *values, int digit) {
    FERRY_CUDA_LAUNCH(append_digit, 8, 128, 0, stream, values, digit);
}

static void assert_all(const int *values, int expected) {
    for (int i = 0; i < COUNT; i++) assert_int_equal(values[i], expected);
}

static void an_event_orders_two_streams(void **state) {
    (void)state;
    cudaStream_t first, second;
    cudaEvent_t between;
    int *values = to_device(NULL, COUNT * sizeof(int)), *pinned;
    assert_cuda(cudaMallocHost(&pinned, COUNT * sizeof(int)));
    assert_cuda(cudaStreamCreate(&first));
    assert_cuda(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    assert_cuda(cudaEventCreate(&between));
    for (int digit = 1; digit <= 4; digit++) append(first, values, digit);
    assert_cuda(cudaEventRecord(between, first));
    assert_cuda(cudaStreamWaitEvent(second, between, 0));
    append(second, values, 5);
    assert_cuda(
        cudaMemcpyAsync(pinned, values, COUNT * sizeof(int), cudaMemcpyDeviceToHost, second));
    assert_cuda(cudaStreamSynchronize(second));
    assert_cuda(cudaStreamQuery(second));
    assert_all(pinned, 12345);
    assert_cuda(cudaStreamDestroy(first));
    assert_cuda_fails(cudaStreamSynchronize(first), cudaErrorInvalidResourceHandle, "stream");
}

static void the_default_stream_waits_for_the_others(void **state) {
    (void)state;
    cudaStream_t stream;
    int result[COUNT], *values = to_device(NULL, sizeof result);
    assert_cuda(cudaStreamCreate(&stream));
    for (int digit = 1; digit <= 6; digit++)
        append(digit % 2 ? stream : cudaStreamLegacy, values, digit);
    to_host(result, values, sizeof result);
    assert_all(result, 123456);
}

static __constant__ int weights[4];

static __global__ void weigh(int *out) { out[threadIdx.x] = weights[threadIdx.x]; }

static void a_kernel_reads_what_was_copied_to_a_symbol(void **state) {
    (void)state;
    const int given[] = {7, 8};
    int found[4], *out = to_device(NULL, sizeof found);
    assert_cuda(cudaMemcpyToSymbol(weights, given, sizeof given, sizeof(int)));
    FERRY_CUDA_LAUNCH(weigh, 1, 4, 0, 0, out);
    to_host(found, out, sizeof found);
    assert_memory_equal(found, ((int[]){0, 7, 8, 0}), sizeof found);
    assert_cuda(cudaMemcpyFromSymbol(found, weights, sizeof(int), 2 * sizeof(int)));
    assert_int_equal(found[0], 8);
    assert_int_equal(cudaMemcpyToSymbol(weights, given, sizeof given, 3 * sizeof(int)),
                     cudaErrorInvalidValue);
    assert_int_equal(cudaGetLastError(), cudaErrorInvalidValue);
    assert_int_equal(weights[3], 0);
}

static void rows_are_copied_and_set_at_their_pitch(void **state) {
    (void)state;
    const char given[3][5] = {"abcd", "efgh", "ijkl"};
    char found[3][6] = {"-----", "-----", "-----"}, *rows;
    size_t pitch;
    assert_cuda(cudaMallocPitch(&rows, &pitch, 4, 3));
    assert_true(pitch > 4);
    assert_cuda(cudaMemcpy2D(rows, pitch, given, 5, 4, 3, cudaMemcpyHostToDevice));
    assert_cuda(cudaMemset2D(rows + pitch + 1, pitch, 'x', 2, 2));
    assert_cuda(cudaMemcpy2D(found, 6, rows, pitch, 4, 3, cudaMemcpyDeviceToHost));
    assert_memory_equal(found, "abcd-\0exxh-\0ixxl-", sizeof found);
    assert_cuda_fails(cudaMemcpy2D(found, 3, rows, pitch, 4, 3, cudaMemcpyDeviceToHost),
                      cudaErrorInvalidPitchValue, "pitch");
    assert_cuda_fails(cudaMemset2D(rows, pitch, 0, 4, 4), cudaErrorInvalidValue, "overrun");
}

static void each_device_has_its_own_memory_and_attributes(void **state) {
    (void)state;
    int devices, current, threads, result[COUNT];
    int *values = to_device(NULL, sizeof result);
    assert_cuda(cudaGetDeviceCount(&devices));
    for (int device = 0; device < devices && device < 8; device++) {
        size_t unused, total;
        assert_cuda(cudaSetDevice(device));
        assert_cuda(cudaGetDevice(&current));
        assert_cuda(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, device));
        assert_cuda(cudaMemGetInfo(&unused, &total));
        assert_true(current == device && threads == 1024 && unused > 0 && unused <= total);
        int *here = to_device(NULL, sizeof result);
        assert_cuda(cudaMemcpy(here, values, sizeof result, cudaMemcpyDeviceToDevice));
        assert_cuda(cudaFree(values));
        append(0, values = here, 1);
    }
    to_host(result, values, sizeof result);
    assert_all(result, 11111111 / (int)pow(10, devices < 8 ? 8 - devices : 0));
    assert_cuda(cudaSetDevice(0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cuda_test(an_event_orders_two_streams),
        cuda_test(the_default_stream_waits_for_the_others),
        cuda_test(a_kernel_reads_what_was_copied_to_a_symbol),
        cuda_test(rows_are_copied_and_set_at_their_pitch),
        cuda_test(each_device_has_its_own_memory_and_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
