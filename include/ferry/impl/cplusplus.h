// The macros of impl/language.h for C++, and the templates behind them.
//
// A user's expression may hold a statement expression, as FERRY_AT does, and g++ allows none inside
// a template's arguments. So the macros pass such expressions to functions, under decltype.
#ifndef FERRY_IMPL_CPLUSPLUS_H
#define FERRY_IMPL_CPLUSPLUS_H

#if __cplusplus < 201703L
#error "ferry: these headers need C11 or C++17; add -std=c++17"
#endif

// Under -Wextra and -Wpedantic, Clang would report the C idioms of Ferry's macros at each line that
// uses one.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wc99-extensions"
#pragma clang diagnostic ignored "-Wc++20-designator"
#pragma clang diagnostic ignored "-Wmissing-designated-field-initializers"
#endif

#include <stddef.h>
#include <stdint.h>

// A C library's header may include Ferry inside `extern "C"`.
extern "C++" {
#include <initializer_list>
#include <type_traits>

#define FERRY_IMPL_TEMPLATE_INLINE inline __attribute__((always_inline))

template <class T> T ferry_impl_value_of(T);
template <class T> std::disjunction<std::is_integral<T>, std::is_enum<T>> ferry_impl_is_integer(T);
template <class T> std::is_pointer<T> ferry_impl_is_pointer(T);
template <class T> std::is_function<T> ferry_impl_is_function(T &);
template <class X, class T> std::is_same<X, T> ferry_impl_has_type(X, T *);
template <class A, class B>
std::is_same<std::remove_cv_t<A>, std::remove_cv_t<B>> ferry_impl_is_same(A *, B *);

template <auto chosen> struct ferry_impl_chosen {
    static constexpr auto value = chosen;
};

// The case of `void` comes last, and takes any type.
template <class T, auto chosen> struct ferry_impl_case {};
template <class X, class First, class... Rest>
struct ferry_impl_choice : ferry_impl_choice<X, Rest...> {};
template <class X, auto chosen, class... Rest>
struct ferry_impl_choice<X, ferry_impl_case<X, chosen>, Rest...> : ferry_impl_chosen<chosen> {};
template <class X, auto chosen>
struct ferry_impl_choice<X, ferry_impl_case<void, chosen>> : ferry_impl_chosen<chosen> {};
template <class... Cases, class X> ferry_impl_choice<X, Cases...> ferry_impl_choose(X);

template <class T> FERRY_IMPL_TEMPLATE_INLINE T ferry_impl_copy_of(T value) { return value; }
template <class T>
FERRY_IMPL_TEMPLATE_INLINE std::remove_cv_t<T> ferry_impl_converted(std::remove_cv_t<T> value,
                                                                    T *) {
    return value;
}
template <class T> FERRY_IMPL_TEMPLATE_INLINE T *ferry_impl_address_of(T &&temporary) {
    return __builtin_addressof(temporary);
}

template <class Pointer, class X>
FERRY_IMPL_TEMPLATE_INLINE const void *ferry_impl_first_element(X &x) {
    if constexpr (std::is_same_v<std::decay_t<X>, Pointer>)
        return x;
    else
        return __builtin_addressof(x);
}

template <class T, size_t count> struct ferry_impl_items_of {
    T item[count];
    FERRY_IMPL_TEMPLATE_INLINE operator const T *() const { return item; }
};

// Reverses all the items but the last.
template <class T, size_t count>
FERRY_IMPL_TEMPLATE_INLINE ferry_impl_items_of<T, count>
ferry_impl_backwards(const T (&items)[count]) {
    ferry_impl_items_of<T, count> reversed = {};
    for (size_t n = 0; n + 1 < count; n++) reversed.item[n] = items[count - 2 - n];
    return reversed;
}
}

#define FERRY_IMPL_C_LINKAGE extern "C"
#define FERRY_IMPL_EXTERN extern "C"
#define FERRY_IMPL_UNMANGLED(name) __asm__(#name)
#define FERRY_IMPL_STATIC_ASSERT static_assert
#define FERRY_IMPL_AUTO auto
#define FERRY_IMPL_COMPLEX(T, real, imaginary) ((T){real, imaginary})

#define FERRY_IMPL_VALUE_TYPE(x) decltype(ferry_impl_value_of(x))
#define FERRY_IMPL_SAME_TYPE(A, B) (decltype(ferry_impl_is_same((A *)0, (B *)0))::value)

#define FERRY_IMPL_BY_TYPE(x, ...) (decltype(ferry_impl_choose<__VA_ARGS__>(x))::value)
#define FERRY_IMPL_CASE(type, value) ferry_impl_case<type, value>,
#define FERRY_IMPL_OTHERWISE(value) ferry_impl_case<void, value>
#define FERRY_IMPL_HAS_TYPE(x, ...) \
    (decltype(ferry_impl_has_type(x, (__typeof__(__VA_ARGS__) *)0))::value)
#define FERRY_IMPL_FIRST_ELEMENT(x, pointer_type) ferry_impl_first_element<pointer_type>(x)

#define FERRY_IMPL_IF_CONSTANT(x, otherwise) (__builtin_constant_p(x) ? (int64_t)(x) : (otherwise))

#define FERRY_IMPL_IS_INDEX(x) (decltype(ferry_impl_is_integer((x) + 0))::value)
#define FERRY_IMPL_IS_INTEGER(x) (decltype(ferry_impl_is_integer(x))::value)
#define FERRY_IMPL_IS_FUNCTION(x) (decltype(ferry_impl_is_function(x))::value)
#define FERRY_IMPL_IS_POINTER(x) (decltype(ferry_impl_is_pointer(x))::value)

#define FERRY_IMPL_ADDRESS(x) ferry_impl_address_of(ferry_impl_copy_of(x))
#define FERRY_IMPL_TEMPORARY(T, ...) \
    ferry_impl_address_of(ferry_impl_converted(__VA_ARGS__, (T *)0))
#define FERRY_IMPL_LIST(T, ...) (std::initializer_list<T>{__VA_ARGS__}.begin())

#define FERRY_IMPL_ITEM_AT(n)
#define FERRY_IMPL_BACKWARDS(T, count, ...) (ferry_impl_backwards<T>({__VA_ARGS__{}}))
#define FERRY_IMPL_SCALARS_BACKWARDS FERRY_IMPL_BACKWARDS
#define FERRY_IMPL_DECLARE_BACKWARDS(name, T, count, ...) \
    const auto name = FERRY_IMPL_BACKWARDS(T, count, __VA_ARGS__)

#endif
