// What the CUDA suites share.
#ifndef FERRY_TESTS_CUDA_DEVICE_H
#define FERRY_TESTS_CUDA_DEVICE_H

#include "support/support.h"

#include <ferry/cuda.h>

#define assert_cuda(call) assert_string_equal(cudaGetErrorString(call), "no error")

// Fails unless the thread's last error is `error`, and its text contains `text`. Clears it.
#define assert_last_error(error, text)                     \
    do {                                                   \
        assert_int_equal(cudaGetLastError(), error);       \
        assert_contains(cudaGetErrorString(error), text);  \
        assert_int_equal(cudaGetLastError(), cudaSuccess); \
    } while (0)

// The same, for a call that must also return it.
#define assert_cuda_fails(call, error, text) \
    do {                                     \
        assert_int_equal(call, error);       \
        assert_last_error(error, text);      \
    } while (0)

// New device memory that holds the bytes at `host`, or zeros if that is NULL.
static inline void *to_device(const void *host, size_t bytes) {
    void *device = NULL;
    assert_cuda(cudaMalloc(&device, bytes));
    assert_cuda(host ? cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)
                     : cudaMemset(device, 0, bytes));
    return device;
}

// Checks the launches so far, then copies `device` back and frees it.
static inline void to_host(void *host, void *device, size_t bytes) {
    assert_cuda(cudaGetLastError());
    assert_cuda(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    assert_cuda(cudaFree(device));
}

static inline int reset_device(void **state) {
    (void)state;
    return (int)cudaDeviceReset();
}

#define cuda_test(test) cmocka_unit_test_teardown(test, reset_device)

#endif
