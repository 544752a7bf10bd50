// The functions of the C library that kernels can call. The front end's checks refuse any other,
// and passes/library.cpp links those that a file lacks from the sources in this folder.
#ifndef FERRY_PLUGIN_DEVICE_FUNCTIONS_H
#define FERRY_PLUGIN_DEVICE_FUNCTIONS_H

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace ferry {
// Each of these also exists for floats, with an f after its name.
constexpr llvm::StringRef math_functions[] = {
    "acos",   "acosh",     "asin",     "asinh", "atan",  "atan2",     "atanh",
    "cbrt",   "ceil",      "copysign", "cos",   "cosh",  "erf",       "erfc",
    "exp",    "exp2",      "expm1",    "fabs",  "fdim",  "floor",     "fma",
    "fmax",   "fmin",      "fmod",     "frexp", "hypot", "ilogb",     "ldexp",
    "lgamma", "llrint",    "llround",  "log",   "log10", "log1p",     "log2",
    "logb",   "lrint",     "lround",   "modf",  "nan",   "nearbyint", "nextafter",
    "pow",    "remainder", "remquo",   "rint",  "round", "scalbln",   "scalbn",
    "sin",    "sinh",      "sqrt",     "tan",   "tanh",  "tgamma",    "trunc", // <complex.h>
    "cabs",   "cacos",     "cacosh",   "carg",  "casin", "casinh",    "catan",
    "catanh", "ccos",      "ccosh",    "cexp",  "cimag", "clog",      "conj",
    "cpow",   "cproj",     "creal",    "csin",  "csinh", "csqrt",     "ctan",
    "ctanh"};

constexpr llvm::StringRef other_functions[] = {
    "abs", "labs", "llabs", "imaxabs", "div", "ldiv", "lldiv", "imaxdiv", "memchr", "memcmp",
    "memcpy", "memmove", "memset", "strcmp", "strlen", "strncmp",
    // What Clang calls for assert, for _FORTIFY_SOURCE, and for complex * and /.
    "__assert_fail", "__memcpy_chk", "__memmove_chk", "__memset_chk", "__muldc3", "__mulsc3",
    "__divdc3", "__divsc3"};

// These exist only in a file that includes <math.h>. Most are not C's, so their names are free.
constexpr llvm::StringRef header_functions[] = {"exp10",  "j0", "j1", "jn", "nexttoward",
                                                "sincos", "y0", "y1", "yn"};

inline bool is_in_device_library(llvm::StringRef name) {
    return llvm::is_contained(math_functions, name) || llvm::is_contained(other_functions, name) ||
           (name.consume_back("f") && llvm::is_contained(math_functions, name));
}

// Whether a kernel on any space can call the C library's function of this name.
inline bool exists_on_devices(llvm::StringRef name) {
    return is_in_device_library(name) || llvm::is_contained(header_functions, name) ||
           (name.consume_back("f") && llvm::is_contained(header_functions, name));
}
} // namespace ferry

#endif
