// Clang's <math.h> for GPUs also defines CUDA's own functions. Some have names that C programs use
// for other things, which would then fail to compile, or be replaced, in GPU passes alone. Ferry's
// flags put this folder on the include path, so that those functions are read under other names.
// No guard: each vendor's header includes this with FERRY_IMPL_CLANG_MATH naming Clang's own.
#pragma clang system_header

#pragma push_macro("min")
#undef min
#define min ferry_impl_vendor_min
#pragma push_macro("max")
#undef max
#define max ferry_impl_vendor_max
#pragma push_macro("umin")
#undef umin
#define umin ferry_impl_vendor_umin
#pragma push_macro("umax")
#undef umax
#define umax ferry_impl_vendor_umax
#pragma push_macro("norm")
#undef norm
#define norm ferry_impl_vendor_norm
#pragma push_macro("normf")
#undef normf
#define normf ferry_impl_vendor_normf
#pragma push_macro("norm3d")
#undef norm3d
#define norm3d ferry_impl_vendor_norm3d
#pragma push_macro("norm4d")
#undef norm4d
#define norm4d ferry_impl_vendor_norm4d
#pragma push_macro("normcdf")
#undef normcdf
#define normcdf ferry_impl_vendor_normcdf
#pragma push_macro("rnorm")
#undef rnorm
#define rnorm ferry_impl_vendor_rnorm
#pragma push_macro("powi")
#ifndef __cplusplus // Clang's <cmath> calls it.
#undef powi
#define powi ferry_impl_vendor_powi
#endif

#include_next FERRY_IMPL_CLANG_MATH
#undef FERRY_IMPL_CLANG_MATH

// C declares the second argument of these as a long double, which no GPU has.
static inline __attribute__((unused)) float ferry_impl_nexttowardf(float from, double toward) {
    if (__builtin_isnan(toward) || from == toward) return (float)toward;
    return nextafterf(from, from < toward ? __FLT_MAX__ * 2 : -__FLT_MAX__ * 2);
}
#define nexttowardf(from, toward) ferry_impl_nexttowardf(from, toward)
#define nexttoward(from, toward) nextafter(from, toward)

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("umin")
#pragma pop_macro("umax")
#pragma pop_macro("norm")
#pragma pop_macro("normf")
#pragma pop_macro("norm3d")
#pragma pop_macro("norm4d")
#pragma pop_macro("normcdf")
#pragma pop_macro("rnorm")
#pragma pop_macro("powi")
