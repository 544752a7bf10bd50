// What the sources of the device library share. They are compiled to LLVM's bitcode for each kind
// of device, without the host's headers, and without contraction into fused multiply-adds.
#ifndef FERRY_PLUGIN_DEVICE_H
#define FERRY_PLUGIN_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The vendor's function for doubles or for floats. The emulator has the host's.
#if defined(__NVPTX__)
#define IS_GPU 1
#define VENDOR(name) __nv_##name
#define VENDOR_FLOAT(name) __nv_##name##f
#elif defined(__AMDGCN__)
#define IS_GPU 1
#define VENDOR(name) __ocml_##name##_f64
#define VENDOR_FLOAT(name) __ocml_##name##_f32
#else
#define IS_GPU 0
#define VENDOR(name) name
#define VENDOR_FLOAT(name) name##f
#endif

#define INFINITY __builtin_inf()
#define NAN __builtin_nan("")
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan

#endif
