// What <math_constants.h> is under ferry-nvcc: those of its constants that programs commonly use.
#ifndef FERRY_IMPL_NVCC_CONSTANTS_H
#define FERRY_IMPL_NVCC_CONSTANTS_H
#pragma GCC system_header

#include <float.h>
#include <math.h>

#define CUDART_INF __builtin_inf()
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI M_PI
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO4 M_PI_4
#define CUDART_2_OVER_PI M_2_PI
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_LN2 M_LN2
#define CUDART_L2E M_LOG2E

#define CUDART_INF_F __builtin_inff()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_PI_F ((float)M_PI)
#define CUDART_PIO2_F ((float)M_PI_2)
#define CUDART_PIO4_F ((float)M_PI_4)
#define CUDART_2_OVER_PI_F ((float)M_2_PI)
#define CUDART_SQRT_TWO_F ((float)M_SQRT2)
#define CUDART_SQRT_HALF_F ((float)M_SQRT1_2)
#define CUDART_LN2_F ((float)M_LN2)
#define CUDART_L2E_F ((float)M_LOG2E)

#endif
