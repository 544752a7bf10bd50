"""C functions for the operators that mean something else in C than in Python."""

from string import Template

from . import types

_ANY = {
    "min": "$T $name($T a, $T b) { return b < a ? b : a; }",
    "max": "$T $name($T a, $T b) { return b > a ? b : a; }",
    "power": """$T $name($T base, uint64_t exponent) {
    $T result = 1;
    for (; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return result;
}""",
    "shift_left": """$T $name($T a, uint64_t count) {
    return count < 64 ? ($T)((uint64_t)a << count) : 0;
}""",
    "shift_right": """$T $name($T a, uint64_t count) {
    return count < 64 ? a >> count : a >> 63 >> 1;
}""",
}

# A divisor of 0 gives 0, as in NumPy. One of -1 is set apart because INT64_MIN / -1 traps.
_SIGNED = {
    "abs": "$T $name($T a) { return a < 0 ? -a : a; }",
    "floor_divide": """$T $name($T a, $T b) {
    if (b == 0 || b == -1) return a * b;
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}""",
    "modulo": """$T $name($T a, $T b) {
    if (b == 0 || b == -1) return 0;
    const $T rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}""",
}

_UNSIGNED = {
    "abs": "$T $name($T a) { return a; }",
    "floor_divide": "$T $name($T a, $T b) { return b == 0 ? 0 : a / b; }",
    "modulo": "$T $name($T a, $T b) { return b == 0 ? 0 : a % b; }",
}

_FLOATING = {
    "abs": "$T $name($T a) { return fabs$f(a); }",
    # floor(a / b) would be wrong where the division rounds up to a whole number, as in 1 // 0.1.
    "floor_divide": """$T $name($T a, $T b) {
    if (b == 0) return a / b;
    const $T rest = fmod$f(a, b);
    const $T whole = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
    if (whole == 0) return copysign$f(0, a / b);
    return floor$f(whole) + (whole - floor$f(whole) > 0.5$f);
}""",
    "modulo": """$T $name($T a, $T b) {
    const $T rest = fmod$f(a, b);
    if (rest == 0) return copysign$f(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}""",
}

# $R is the type of a part. A GPU has no <complex.h>.
_COMPLEX = {
    "abs": "$R $name($T z) { return hypot$f(__real__ z, __imag__ z); }",
    "phase": "$R $name($T z) { return atan2$f(__imag__ z, __real__ z); }",
    "conjugate": "$T $name($T z) { return __builtin_complex(__real__ z, -__imag__ z); }",
    "exp": """$T $name($T z) {
    const $R size = exp$f(__real__ z), angle = __imag__ z;
    return __builtin_complex(size * cos$f(angle), angle == 0 ? angle : size * sin$f(angle));
}""",
    "log": """$T $name($T z) {
    const $R x = __real__ z, y = __imag__ z;
    return __builtin_complex(log$f(hypot$f(x, y)), atan2$f(y, x));
}""",
    "sqrt": """$T $name($T z) {
    const $R x = __real__ z, y = __imag__ z;
    const $R large = sqrt$f(fabs$f(x) / 2 + hypot$f(x / 2, y / 2));
    const $R small = large == 0 ? 0 : fabs$f(y) / (2 * large);
    return __builtin_complex(x < 0 ? small : large, copysign$f(x < 0 ? large : small, y));
}""",
    "pow": """$T $name($T z, $T w) {
    if (z == 0) return w == 0;
    const $R radius = hypot$f(__real__ z, __imag__ z), phase = atan2$f(__imag__ z, __real__ z);
    const $R size = pow$f(radius, __real__ w) * exp$f(-phase * __imag__ w);
    const $R angle = phase * __real__ w + __imag__ w * log$f(radius);
    return __builtin_complex(size * cos$f(angle), size * sin$f(angle));
}""",
}


def math_suffix(type: types.Number) -> str:
    return "f" if type.part == types.FLOAT32 else ""


def define_operation(operation: str, type: types.Number) -> tuple[str, str]:
    """The name and the definition of a function."""
    special = _FLOATING if type.is_float else _UNSIGNED if type == types.UINT64 else _SIGNED
    name = f"python_{operation}_{type.c_name.removesuffix('_t').replace(' _C', '_c')}"
    template = Template((_ANY | (_COMPLEX if type.is_complex else special))[operation])
    definition = template.substitute(
        T=type.c_name, R=type.part.c_name, name=name, f=math_suffix(type)
    )
    return name, f"static inline {definition}"
