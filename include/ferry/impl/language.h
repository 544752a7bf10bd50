// What Ferry's macros spell differently in C and in C++. impl/cplusplus.h has the C++ versions.
#ifndef FERRY_IMPL_LANGUAGE_H
#define FERRY_IMPL_LANGUAGE_H

#ifdef __cplusplus
#include <ferry/impl/cplusplus.h>
#else

#define FERRY_IMPL_C_LINKAGE
#define FERRY_IMPL_EXTERN extern
// Follows the declaration of a static function that must keep its name in the object file.
#define FERRY_IMPL_UNMANGLED(name)
#define FERRY_IMPL_STATIC_ASSERT _Static_assert
#define FERRY_IMPL_AUTO __auto_type
#define FERRY_IMPL_COMPLEX(T, real, imaginary) __builtin_complex(real, imaginary)

// The type of an expression's value: without qualifiers, and a pointer for an array.
#define FERRY_IMPL_VALUE_TYPE(x) __typeof__((void)0, (x))
// Whether two types are the same, apart from their outermost qualifiers.
#define FERRY_IMPL_SAME_TYPE __builtin_types_compatible_p

// Selects a function or an integer by the type of `x`, which is not evaluated. The other arguments
// are some FERRY_IMPL_CASEs and one FERRY_IMPL_OTHERWISE, with no commas between them.
// clang-format off
#define FERRY_IMPL_BY_TYPE(x, ...) _Generic((x), __VA_ARGS__)
#define FERRY_IMPL_CASE(type, value) type: value,
#define FERRY_IMPL_OTHERWISE(value) default: value
#define FERRY_IMPL_HAS_TYPE(x, ...) _Generic((x), __VA_ARGS__: 1, default: 0)

// `x` itself if it converts to `pointer_type`, as an array does, and else its address.
#define FERRY_IMPL_FIRST_ELEMENT(x, pointer_type) _Generic((x), pointer_type: (x), default: &(x))

// A constant expression: the integer `x` if it is one, and else `otherwise`. `x` is neither
// evaluated nor captured. Only the constant 0 converts to a null pointer.
#define FERRY_IMPL_IF_CONSTANT(x, otherwise)                                                        \
    __builtin_choose_expr(_Generic(1 ? (void *)((intptr_t)(x) * 0) : (int *)0, int *: 1, default: 0), \
                          (int64_t)(x), otherwise)
// clang-format on

// Whether an expression is an integer, which may be a bool, a char or an enumeration. Adding 0
// promotes those, but does not compile for a struct. Unlike _Generic, these are silent about `i++`.
#define FERRY_IMPL_IS_INDEX(x) (__builtin_classify_type((x) + 0) == 1)
#define FERRY_IMPL_IS_INTEGER(x) \
    (__builtin_classify_type(x) >= 1 && __builtin_classify_type(x) <= 4)
#define FERRY_IMPL_IS_FUNCTION(x) __builtin_types_compatible_p(__typeof__(x), __typeof__(*(x)))
#define FERRY_IMPL_IS_POINTER(x) (__builtin_classify_type(x) == __builtin_classify_type(""))

// Pointers to temporaries, which C++ keeps only until the end of the full expression: a copy of
// `x`, a value of type T, and an array of T.
#define FERRY_IMPL_ADDRESS(x) ((__typeof__(x)[1]){x})
#define FERRY_IMPL_TEMPORARY(T, ...) ((T[1]){__VA_ARGS__})
#define FERRY_IMPL_LIST(T, ...) ((T const[]){__VA_ARGS__})

// An array of `count` items, as a temporary or as a declaration. Each item is written
// `FERRY_IMPL_ITEM_AT(n) value,` where n counts down to 0.
#define FERRY_IMPL_ITEM_AT(n) [n] =
#define FERRY_IMPL_BACKWARDS(T, count, ...) ((T const[count + 1]){__VA_ARGS__[count] = {0}})
// For scalars, of which there is at least one.
#define FERRY_IMPL_SCALARS_BACKWARDS(T, count, ...) ((T const[count]){__VA_ARGS__})
#define FERRY_IMPL_DECLARE_BACKWARDS(name, T, count, ...) \
    T const name[] = {__VA_ARGS__[count] = {0}}

#endif
#endif
