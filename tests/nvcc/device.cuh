// What the suites that ferry-nvcc compiles share.
#ifndef FERRY_TESTS_NVCC_DEVICE_CUH
#define FERRY_TESTS_NVCC_DEVICE_CUH

#include <vector>

#include "cuda/device.h"

// Zeros on the device, which convert to their address.
template <class T> class device_array {
  public:
    explicit device_array(size_t count)
        : count(count), data(static_cast<T *>(to_device(nullptr, count * sizeof(T)))) {}
    device_array(const device_array &) = delete;
    ~device_array() { cudaFree(data); }
    operator T *() const { return data; }

    std::vector<T> fetch() const {
        std::vector<T> values(count);
        assert_cuda(cudaGetLastError());
        assert_cuda(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }

    const size_t count;
    T *const data;
};

template <class T> void assert_holds(const device_array<T> &array, const std::vector<T> &expected) {
    const std::vector<T> found = array.fetch();
    assert_int_equal(found.size(), expected.size());
    for (size_t n = 0; n < found.size(); n++)
        if (!(found[n] == expected[n]))
            fail_msg("element %zu is %.17g, and not %.17g", n, (double)found[n],
                     (double)expected[n]);
}

#endif
