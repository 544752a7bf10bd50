// CUB's algorithms, with sorts that reuse both buffers. The type of a length picks CUB's tuning.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "../algorithm_baselines.h"
#include "common.cuh"

namespace {

struct is_small {
    __device__ bool operator()(uint32_t x) const { return x < SELECT_BELOW; }
};

struct is_less {
    __device__ bool operator()(uint32_t a, uint32_t b) const { return a < b; }
};

void bring_back(uint32_t *home, cub::DoubleBuffer<uint32_t> &buffers, int64_t n) {
    if (buffers.Current() != home)
        check(cudaMemcpyAsync(home, buffers.Current(), n * sizeof *home, cudaMemcpyDeviceToDevice));
}

} // namespace

void cub_array_scan(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, a.in, a.out, static_cast<int>(a.n));
    });
    finish();
}

void cub_select(void *arrays) {
    algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    int *selected = pinned_result<int>();
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, a.in, a.out, selected, static_cast<int>(a.n),
                                     is_small());
    });
    finish();
    a.selected = *selected;
}

void cub_histogram(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, a.in, a.out, HISTOGRAM_BINS + 1,
                                                   0U, static_cast<uint32_t>(HISTOGRAM_END),
                                                   static_cast<int>(a.n));
    });
    finish();
}

template <typename Length> static void sort_keys(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    cub::DoubleBuffer<uint32_t> keys(a.in, a.out);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, static_cast<Length>(a.n));
    });
    bring_back(a.in, keys, a.n);
    finish();
}

template <typename Length> static void sort_pairs(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    cub::DoubleBuffer<uint32_t> keys(a.in, a.out), values(a.values, a.spare_values);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values,
                                               static_cast<Length>(a.n));
    });
    bring_back(a.in, keys, a.n);
    bring_back(a.values, values, a.n);
    finish();
}

void cub_sort(void *arrays) { sort_keys<int>(arrays); }
void cub_long_sort(void *arrays) { sort_keys<int64_t>(arrays); }
void cub_sort_pairs(void *arrays) { sort_pairs<int>(arrays); }
void cub_long_sort_pairs(void *arrays) { sort_pairs<int64_t>(arrays); }

void cub_merge_sort(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    with_scratch([&](void *scratch, size_t &bytes) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, a.in, static_cast<int>(a.n),
                                                    is_less());
    });
    finish();
}

void cuda_copy_array(void *arrays) {
    const algorithm_arrays &a = *static_cast<algorithm_arrays *>(arrays);
    check(cudaMemcpyAsync(a.out, a.in, a.n * sizeof *a.in, cudaMemcpyDeviceToDevice));
    finish();
}
