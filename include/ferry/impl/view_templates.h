// The structs behind FERRY_VIEW in C++. They have the layout of those in impl/view_types.h, which
// includes this file. A template finds them for any element type, so none needs to be defined.
#ifndef FERRY_IMPL_VIEW_TEMPLATES_H
#define FERRY_IMPL_VIEW_TEMPLATES_H

extern "C++" {
template <class T> inline constexpr int ferry_impl_kind_of = FERRY_IMPL_OPAQUE;
#define FERRY_IMPL_DEFINE_KIND(name, T, kind) \
    template <> inline constexpr int ferry_impl_kind_of<T> = kind;
FERRY_IMPL_EACH_ARITHMETIC(FERRY_IMPL_DEFINE_KIND)

#define FERRY_IMPL_CONST_VIEW_TAG ferry_impl_view_of<const T, rank>
template <class T, int rank>
FERRY_IMPL_VIEW_STRUCT(ferry_impl_view_of, FERRY_IMPL_CONST_VIEW_TAG, T,
                       ferry_impl_kind_of<std::remove_cv_t<T>>, rank, ferry_impl_);

template <class T, int rank> struct ferry_impl_pair_of {
    ferry_impl_view_of<std::remove_const_t<T>, rank> host, device;
};

template <class T, int rank>
FERRY_IMPL_TEMPLATE_INLINE ferry_impl_view_of<const T, rank>
ferry_impl_as_const(const ferry_impl_view_of<T, rank> &view) {
    return __builtin_bit_cast(ferry_impl_view_of<const T, rank>, view);
}

// Every call that hands a view to the library asks for this.
template <class T, int rank>
FERRY_IMPL_TEMPLATE_INLINE constexpr size_t
ferry_impl_alignment_of(const ferry_impl_view_of<T, rank> *) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "ferry: the elements of a view must be trivially copyable");
    static_assert(rank >= 1 && rank <= FERRY_IMPL_MAX_RANK, "ferry: a view's rank is 1 to 8");
    return alignof(T);
}
}

// __typeof__ keeps the comma inside parentheses, for the sake of other macros.
#define FERRY_IMPL_VIEW_TYPE(T, rank) __typeof__(ferry_impl_view_of<T, rank>)
#define FERRY_IMPL_PAIR_TYPE(T, rank) __typeof__(ferry_impl_pair_of<T, rank>)
#define FERRY_IMPL_DEFINE_VIEW_NAMED(name, T) static_assert(true)
#define FERRY_IMPL_AS_CONST ferry_impl_as_const
#define FERRY_IMPL_ELEMENT_ALIGNMENT(view) ferry_impl_alignment_of((__typeof__(view) *)0)

#endif
