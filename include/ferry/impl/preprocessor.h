// Preprocessor tools: pasting, counting and iterating over at most 24 arguments.
#ifndef FERRY_IMPL_PREPROCESSOR_H
#define FERRY_IMPL_PREPROCESSOR_H

#include <ferry/impl/language.h>

#define FERRY_IMPL_CAT(a, ...) FERRY_IMPL_CAT_(a, __VA_ARGS__)
#define FERRY_IMPL_CAT_(a, ...) a##__VA_ARGS__
#define FERRY_IMPL_UNPACK(...) __VA_ARGS__
#define FERRY_IMPL_NOTHING(...)
#define FERRY_IMPL_FIRST(...) FERRY_IMPL_FIRST_(__VA_ARGS__, ~)
#define FERRY_IMPL_FIRST_(first, ...) first
#define FERRY_IMPL_SECOND(...) FERRY_IMPL_SECOND_(__VA_ARGS__, ~)
#define FERRY_IMPL_SECOND_(first, second, ...) second

// An expression of type void that stops the compiler with `message` unless `condition` holds.
// It needs a function around it. (In a struct, Clang 19 would reject a user's compound literal.)
#define FERRY_IMPL_REQUIRE(condition, message)                  \
    ((void)sizeof(__extension__({                               \
        FERRY_IMPL_STATIC_ASSERT(condition, "ferry: " message); \
        (char)0;                                                \
    })))

// `types` is a macro that applies its first argument to (its second, a type, the type's name, ...).
// These tell whether `x` has one of the types, and give the function <stem>_<name> for it.
#define FERRY_IMPL_IS_AMONG(x, types) \
    FERRY_IMPL_BY_TYPE(x, types(FERRY_IMPL_CASE_TRUE, ~) FERRY_IMPL_OTHERWISE(0))
#define FERRY_IMPL_FUNCTION_FOR(x, types, stem) \
    FERRY_IMPL_BY_TYPE(x, types(FERRY_IMPL_CASE_FUNCTION, stem) FERRY_IMPL_OTHERWISE(stem##_int))
#define FERRY_IMPL_CASE_TRUE(unused, type, ...) FERRY_IMPL_CASE(type, 1)
#define FERRY_IMPL_CASE_FUNCTION(stem, type, ...) \
    FERRY_IMPL_CASE(type, FERRY_IMPL_CAT(stem##_, FERRY_IMPL_FIRST(__VA_ARGS__)))

// The number of arguments, of which there must be at least one.
#define FERRY_IMPL_COUNT(...)                                                                      \
    FERRY_IMPL_COUNT_(__VA_ARGS__, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, \
                      9, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define FERRY_IMPL_COUNT_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, \
                          _17, _18, _19, _20, _21, _22, _23, _24, _25, n, ...)                   \
    n

// FERRY_IMPL_EACH(f, context, a, b) is f(context, 2, a) f(context, 1, b): the number counts the
// arguments that remain. There may be none. `f` cannot use FERRY_IMPL_EACH itself.
#define FERRY_IMPL_EACH(f, ...) FERRY_IMPL_EACH_(FERRY_IMPL_COUNT(__VA_ARGS__), f, __VA_ARGS__, ~)
#define FERRY_IMPL_EACH_(n, ...) FERRY_IMPL_EACH_N(n, __VA_ARGS__)
#define FERRY_IMPL_EACH_N(n, ...) FERRY_IMPL_EACH_##n(__VA_ARGS__)
#define FERRY_IMPL_EACH_1(f, c, ...)
#define FERRY_IMPL_EACH_2(f, c, x, ...) f(c, 1, x) FERRY_IMPL_EACH_1(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_3(f, c, x, ...) f(c, 2, x) FERRY_IMPL_EACH_2(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_4(f, c, x, ...) f(c, 3, x) FERRY_IMPL_EACH_3(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_5(f, c, x, ...) f(c, 4, x) FERRY_IMPL_EACH_4(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_6(f, c, x, ...) f(c, 5, x) FERRY_IMPL_EACH_5(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_7(f, c, x, ...) f(c, 6, x) FERRY_IMPL_EACH_6(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_8(f, c, x, ...) f(c, 7, x) FERRY_IMPL_EACH_7(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_9(f, c, x, ...) f(c, 8, x) FERRY_IMPL_EACH_8(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_10(f, c, x, ...) f(c, 9, x) FERRY_IMPL_EACH_9(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_11(f, c, x, ...) f(c, 10, x) FERRY_IMPL_EACH_10(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_12(f, c, x, ...) f(c, 11, x) FERRY_IMPL_EACH_11(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_13(f, c, x, ...) f(c, 12, x) FERRY_IMPL_EACH_12(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_14(f, c, x, ...) f(c, 13, x) FERRY_IMPL_EACH_13(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_15(f, c, x, ...) f(c, 14, x) FERRY_IMPL_EACH_14(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_16(f, c, x, ...) f(c, 15, x) FERRY_IMPL_EACH_15(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_17(f, c, x, ...) f(c, 16, x) FERRY_IMPL_EACH_16(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_18(f, c, x, ...) f(c, 17, x) FERRY_IMPL_EACH_17(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_19(f, c, x, ...) f(c, 18, x) FERRY_IMPL_EACH_18(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_20(f, c, x, ...) f(c, 19, x) FERRY_IMPL_EACH_19(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_21(f, c, x, ...) f(c, 20, x) FERRY_IMPL_EACH_20(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_22(f, c, x, ...) f(c, 21, x) FERRY_IMPL_EACH_21(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_23(f, c, x, ...) f(c, 22, x) FERRY_IMPL_EACH_22(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_24(f, c, x, ...) f(c, 23, x) FERRY_IMPL_EACH_23(f, c, __VA_ARGS__)
#define FERRY_IMPL_EACH_25(f, c, x, ...) f(c, 24, x) FERRY_IMPL_EACH_24(f, c, __VA_ARGS__)

#endif
