// What ferry-nvcc gives device code to call.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include <algorithm>

#include "device.cuh"

using namespace std; // As many programs do, beside CUDA's own min and max.
namespace cg = cooperative_groups;

template <class Function> static __global__ void evaluate(double *out, int one, Function function) {
    const double value = function(one);
    if (threadIdx.x == 0) *out = value;
}

// The first thread's value. `one` is 1, which the compiler cannot know.
template <class Function> static double value_in(int threads, Function function) {
    device_array<double> out(1);
    evaluate<<<1, threads>>>(out, 1, function);
    return out.fetch()[0];
}

#define assert_near(threads, expression, expected, tolerance)                                   \
    do {                                                                                        \
        const double found = value_in(                                                          \
            threads, [] __device__([[maybe_unused]] int one) { return (double)(expression); }); \
        if (!(fabs(found - (expected)) <= (tolerance) * fabs((double)(expected))))              \
            fail_msg("%s is %.17g", #expression, found);                                        \
    } while (0)
#define assert_gives(expression, expected) assert_near(1, expression, expected, 0)

static_assert(alignof(char4) == 4 && alignof(short2) == 4 && alignof(float3) == 4 &&
              alignof(ulonglong2) == 16 && alignof(double4) == 16 && sizeof(uchar3) == 3);

static void integers_give_cudas_values(void **) {
    assert_gives(__umulhi(0xFFFFFFFF, 6 * one) + 10 * __mulhi(-one, 5), 5 - 10 + 0x1p32);
    assert_gives(__umul64hi(~0ULL, 9 * one) + __mul64hi(-one, 1), 7);
    assert_gives(__mul24(0x7FFFFFFF * one, 3) + (int)__umul24(0x1000002, 4), 5);
    assert_gives(__clz(0 * one) + __clzll(one) + __ffs(8 * one) + __popcll(-one), 32 + 63 + 4 + 64);
    assert_gives(__brev(one), 0x80000000);
    assert_gives(__byte_perm(0x03020100 * one, 0x87060504, 0x0F25), 0x00870205);
    assert_gives(__funnelshift_l(0x80000000, one, 33) + __funnelshift_rc(5, 7 * one, 40), 3 + 7);
    assert_gives(
        __sad(-3 * one, 4, 1) + __hadd(-3 * one, 0) + __dp4a(0x01FF0203 * one, 0x01010101, 10), 21);
    assert_gives(min(-one, 1U) + max(one, 2.5F) + min(NAN, 4.0 * one) + max(make_int2(one, 8).y, 3),
                 15.5);
    assert_gives(
        __float2int_rn(2.5F * one) + __float2int_rd(-0.5F * one) + __float2uint_rz(-7.0F * one), 1);
    assert_gives(__double2int_rz(1e30 * one) - __float2int_ru(CUDART_NAN_F * one), INT_MAX);
    assert_gives(__hiloint2double(__double2hiint(0.1 * one), __double2loint(0.1)), 0.1);
}

static void reals_give_cudas_values(void **) {
    assert_near(1, __expf(one) + __logf(2.0F * one) + __sinf(one) + __powf(2, 3 * one),
                M_E + M_LN2 + sin(1.0) + 8, 1e-5);
    assert_near(1, rsqrtf(4.0F * one) + rsqrt(16.0 * one) + rcbrt(8.0 * one) + __fdividef(one, 4),
                1.5, 1e-6);
    assert_near(1, sinpi(2.25 * one) + cospif(-1.5F * one) + norm3d(one, 2, 2), M_SQRT1_2 + 3,
                1e-15);
    assert_near(1, erfinv(erf(0.3 * one)) + erfinv(erf(-1.5 * one)) + erfcinv(erfc(20.0 * one)),
                18.8, 1e-13);
    assert_near(1, normcdfinv(normcdf(-2.0 * one)), -2, 1e-13);
    assert_gives(__saturatef(7.0F * one) + __saturatef(CUDART_NAN_F * one) + __saturatef(-one), 1);
    // Only a fused operation keeps the product's last bits.
    assert_gives(__fadd_rn(__fmul_rn(one + 0x1p-12F, one + 0x1p-12F), -1 - 0x1p-11F), 0);
    assert_gives(__fmaf_rn(one + 0x1p-12F, one + 0x1p-12F, -1 - 0x1p-11F), 0x1p-24);
    assert_near(
        1,
        cuCimag(cuCdiv(make_cuDoubleComplex(0, 2e200 * one), make_cuDoubleComplex(1e200, 1e200))),
        1, 1e-15);
}

static void halves_round_to_even(void **) {
    assert_gives(__half2float(__float2half(2049.0F * one)) + (float)half(2051 * one), 2048 + 2052);
    assert_gives(half(one) / half(3), 0x1.554p-2);
    assert_gives(half(one) * 0.1F, 0.1F);
    assert_gives(__hfma(half(one + 0x1p-10), half(1 + 0x1p-10), half(-1 - 0x1p-9)), 0x1p-20);
    assert_gives(
        __high2float(__hfma2(__floats2half2_rn(one, 2), make_half2(3, 4), __float2half2_rn(5))),
        13);
    assert_gives(
        __hmax(half(-one), half(CUDART_NAN_F)) < half(0) && __hisinf(half(-1e6F * one)) == -1, 1);
    assert_gives(__bfloat162float(__float2bfloat16(257.0F * one)) + __nv_bfloat16(259 * one),
                 256 + 260);
    assert_gives(__double2bfloat16(257 + 1e-9 * one), 258);
    assert_gives(
        __bfloat1622float2(__hadd2(__floats2bfloat162_rn(one, 256), __float2bfloat162_rn(1))).y,
        256);
    assert_true(__half_as_ushort(__float2half(-2)) == 0xC000);
}

static __device__ float atomicMax(float *address, float) { return *address = -1; }

static __global__ void update(int *integers, float *reals, half *halves, unsigned short *shorts) {
    atomicSub(&integers[0], 2);
    atomicMax_block(&integers[1], (int)threadIdx.x);
    atomicInc(reinterpret_cast<unsigned *>(&integers[2]), 9);
    atomicCAS(&integers[3], 0, 1);
    atomicAdd(&reals[0], 1);
    atomicMax(&reals[1], 5);
    atomicAdd(&halves[1], half(1));
    atomicCAS(&shorts[threadIdx.x % 2], 0, 7);
}

static void atomics_take_cudas_types_and_a_programs_overloads(void **) {
    device_array<int> integers(4);
    device_array<float> reals(2);
    device_array<half> halves(2);
    device_array<unsigned short> shorts(2);
    update<<<2, 37>>>(integers, reals, halves, shorts);
    assert_holds(integers, {-148, 36, 4, 1});
    assert_holds(reals, {74, -1});
    assert_holds(halves, {0, 74});
    assert_holds(shorts, {7, 7});
}

static __device__ unsigned active_among_thirds() {
    __shared__ unsigned masks[2];
    __syncwarp();
    if (threadIdx.x % 3 == 0) masks[threadIdx.x / 32] = __activemask();
    __syncthreads();
    return masks[1];
}

// As programs for the GPUs before Volta do it, with no __syncwarp.
static __device__ int sum_in_lockstep() {
    __shared__ int values[64];
    volatile int *const sums = values;
    values[threadIdx.x] = (int)threadIdx.x;
    __syncthreads();
    if (threadIdx.x < 32)
        for (int step = 32; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];
    return values[0];
}

static __device__ int sum_tiles() {
    __shared__ int total;
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    if (block.thread_rank() == 0) total = 0;
    cg::sync(block);
    const int sum = cg::reduce(tile, (int)block.thread_rank(), cg::plus<int>());
    if (tile.thread_rank() == 0)
        atomicAdd(&total, sum * tile.meta_group_rank() + tile.meta_group_size());
    block.sync();
    return total;
}

static void warps_work_together(void **) {
    assert_near(40, active_among_thirds(), 0b10010010, 0);
    assert_near(64, sum_in_lockstep(), 2016, 0);
    assert_near(24, sum_tiles(), 92 + 2 * 156 + 9, 0);
    assert_near(32,
                __shfl_down_sync(~0U, (char)threadIdx.x, 3) +
                    __shfl_xor_sync(~0U, 0.5 * threadIdx.x, 5),
                5.5, 0);
    assert_near(32, __shfl_sync(~0U, half(threadIdx.x), 9, 8), 1, 0);
    assert_near(32, __match_any_sync(~0U, threadIdx.x % 16 * one), 0x10001, 0);
    assert_near(32, __reduce_add_sync(~0U, threadIdx.x), 496, 0);
    assert_near(5, __reduce_max_sync(0x1F, (int)threadIdx.x - 9), -5, 0);
    assert_near(70, __syncthreads_count(threadIdx.x % 2), 35, 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cuda_test(integers_give_cudas_values),
        cuda_test(reals_give_cudas_values),
        cuda_test(halves_round_to_even),
        cuda_test(atomics_take_cudas_types_and_a_programs_overloads),
        cuda_test(warps_work_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
