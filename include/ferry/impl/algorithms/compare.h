// Comparisons, and the natural ones: ferry_impl_less_<type> and ferry_impl_equal_<type>.
#ifndef FERRY_IMPL_ALGORITHMS_COMPARE_H
#define FERRY_IMPL_ALGORITHMS_COMPARE_H

#include <ferry/impl/algorithms/call.h>

typedef bool ferry_impl_relation(const void *a, const void *b);

// A comparison takes typed pointers, and is called here through untyped ones.
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
FERRY_IMPL_INLINE bool
ferry_impl_relates(ferry_impl_relation *relation, const void *a, const void *b) {
    return relation(a, b);
}

#define FERRY_IMPL_DEFINE_RELATION(relation, type, name, ...)                                \
    static inline FERRY_IMPL_UNUSED bool ferry_impl_##relation##_##name(const type *left,    \
                                                                        const type *right) { \
        const type a = *left, b = *right;                                                    \
        return __VA_ARGS__;                                                                  \
    }
#define FERRY_IMPL_DEFINE_INTEGER_RELATIONS(unused, type, name, ...) \
    FERRY_IMPL_DEFINE_RELATION(less, type, name, a < b)              \
    FERRY_IMPL_DEFINE_RELATION(equal, type, name, a == b)
#define FERRY_IMPL_DEFINE_FLOATING_RELATIONS(unused, type, name, ...)                \
    FERRY_IMPL_DEFINE_RELATION(less, type, name, !(a >= b) && !FERRY_IMPL_IS_NAN(a)) \
    FERRY_IMPL_DEFINE_RELATION(equal, type, name,                                    \
                               a == b || (FERRY_IMPL_IS_NAN(a) && FERRY_IMPL_IS_NAN(b)))

FERRY_IMPL_INTEGER_TYPES(FERRY_IMPL_DEFINE_INTEGER_RELATIONS, ~)
FERRY_IMPL_FLOATING_TYPES(FERRY_IMPL_DEFINE_FLOATING_RELATIONS, ~)

// The function `stem`_<type> for a view's elements.
#define FERRY_IMPL_NATURAL(stem, view) \
    FERRY_IMPL_FUNCTION_FOR(*(__typeof__((view).data))0, FERRY_IMPL_REAL_TYPES, stem)

#define FERRY_IMPL_RELATION(function) ((ferry_impl_relation *)(void (*)(void))(function))
#define FERRY_IMPL_REQUIRE_RELATION(function, view)                                                \
    FERRY_IMPL_REQUIRE(                                                                            \
        FERRY_IMPL_HAS_TYPE(                                                                       \
            &*(function), bool (*)(const FERRY_IMPL_ITEM(view) *, const FERRY_IMPL_ITEM(view) *)), \
        "the comparison must be a function bool(const T *a, const T *b), where T is the "          \
        "type of the elements of '" #view "'")

#endif
