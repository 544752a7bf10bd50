// The structs behind FERRY_VIEW, and how an element type's spelling finds them.
//
// Each element type has a family: a struct, never instantiated, whose members point to its view and
// pair types of each rank. For `particle` the generated names are ferry_impl_view_particle_1,
// ferry_impl_view_const_particle_1, ferry_impl_pair_particle_1 and so on. The family itself is
// ferry_impl_FERRY_DEFINE_VIEW_of_particle, so that a compiler that misses it names the remedy.
#ifndef FERRY_IMPL_VIEW_TYPES_H
#define FERRY_IMPL_VIEW_TYPES_H

#include <ferry/impl/preprocessor.h>
#include <ferry/space.h>

enum { FERRY_IMPL_MAX_RANK = 8 };

typedef struct {
    int64_t extent;
    int64_t stride; // In elements.
    int64_t lower; // The first index.
} ferry_impl_axis;

// A view's id names its allocation (0 for none), with these flags on top.
#define FERRY_IMPL_ID_PART (UINT64_C(1) << 63) // A subview.
#define FERRY_IMPL_ID_WRAPPED (UINT64_C(1) << 62) // The caller's memory.
#define FERRY_IMPL_ID_PINNED (UINT64_C(1) << 61) // Host memory that kernels can reach.
#define FERRY_IMPL_ID_DEVICE_SIDE (UINT64_C(1) << 60) // Of a pair.
#define FERRY_IMPL_ID_FLAGS (UINT64_C(0xf) << 60)

// An element's kind is NumPy's letter for it: 'b'oolean, signed 'i'nteger, 'u'nsigned, 'f'loating,
// 'c'omplex, or this one for all other types.
enum { FERRY_IMPL_OPAQUE = 'V' };

// No byte is padding, because launches compare captured bytes. `offset` is minus the sum of
// lower * stride. The members that share `id` are never read: they are there for their types.
// `hidden` is the prefix that marks a member as private.
#define FERRY_IMPL_VIEW_STRUCT(tag, const_tag, element, kind, rank, hidden) \
    struct tag {                                                            \
        element *data;                                                      \
        int64_t hidden##offset;                                             \
        ferry_space hidden##space;                                          \
        union {                                                             \
            uint64_t hidden##id;                                            \
            struct const_tag *hidden##const_view;                           \
            char (*hidden##element_kind)[kind];                             \
        };                                                                  \
        ferry_impl_axis hidden##axes[rank];                                 \
    }

// Every view's bytes are a prefix of this one's.
typedef FERRY_IMPL_VIEW_STRUCT(ferry_impl_any_view, ferry_impl_any_view, char, FERRY_IMPL_OPAQUE,
                               FERRY_IMPL_MAX_RANK, ) ferry_impl_any_view;

#define FERRY_IMPL_VIEW_BYTES(rank) \
    (offsetof(ferry_impl_any_view, axes) + (size_t)(rank) * sizeof(ferry_impl_axis))

// clang-format off
#define FERRY_IMPL_EACH_RANK(f, ...)                                        \
    f(1, __VA_ARGS__) f(2, __VA_ARGS__) f(3, __VA_ARGS__) f(4, __VA_ARGS__) \
    f(5, __VA_ARGS__) f(6, __VA_ARGS__) f(7, __VA_ARGS__) f(8, __VA_ARGS__)

// f(name, type, kind) for each arithmetic type.
#define FERRY_IMPL_EACH_ARITHMETIC(f)                                                       \
    f(boolean, bool, 'b')          f(char, char, (char)-1 > 0 ? 'u' : 'i')                  \
    f(schar, signed char, 'i')     f(uchar, unsigned char, 'u')                             \
    f(short, short, 'i')           f(ushort, unsigned short, 'u')                           \
    f(int, int, 'i')               f(uint, unsigned, 'u')                                   \
    f(long, long, 'i')             f(ulong, unsigned long, 'u')                             \
    f(llong, long long, 'i')       f(ullong, unsigned long long, 'u')                       \
    f(float, float, 'f')           f(cfloat, float _Complex, 'c')                           \
    f(double, double, 'f')         f(cdouble, double _Complex, 'c')                         \
    f(ldouble, long double, 'f')   f(cldouble, long double _Complex, 'c')
// clang-format on

#define FERRY_IMPL_IS_CONST(pointer) \
    FERRY_IMPL_SAME_TYPE(__typeof__(*(pointer)) *, const __typeof__(*(pointer)) *)

#ifdef __cplusplus
#include <ferry/impl/view_templates.h>
#else
#define FERRY_IMPL_DEFINE_RANK(rank, name, T, kind)                                                \
    FERRY_IMPL_VIEW_STRUCT(ferry_impl_view_const_##name##_##rank,                                  \
                           ferry_impl_view_const_##name##_##rank, const __typeof__(T), kind, rank, \
                           ferry_impl_);                                                           \
    FERRY_IMPL_VIEW_STRUCT(ferry_impl_view_##name##_##rank, ferry_impl_view_const_##name##_##rank, \
                           __typeof__(T), kind, rank, ferry_impl_);                                \
    struct ferry_impl_pair_##name##_##rank {                                                       \
        struct ferry_impl_view_##name##_##rank host, device;                                       \
    };
#define FERRY_IMPL_FAMILY_MEMBER(rank, name)                     \
    struct ferry_impl_view_##name##_##rank *view_of_rank_##rank; \
    struct ferry_impl_pair_##name##_##rank *pair_of_rank_##rank;
#define FERRY_IMPL_DEFINE_FAMILY(name, T, kind)                 \
    FERRY_IMPL_EACH_RANK(FERRY_IMPL_DEFINE_RANK, name, T, kind) \
    struct ferry_impl_ranks_1_to_8_of_##name {                  \
        const __typeof__(T) *element;                           \
        FERRY_IMPL_EACH_RANK(FERRY_IMPL_FAMILY_MEMBER, name)    \
    };

// The trailing underscore keeps these names apart from users' typedefs, such as `uint`.
#define FERRY_IMPL_DEFINE_ARITHMETIC(name, T, kind) FERRY_IMPL_DEFINE_FAMILY(name##_, T, kind)
FERRY_IMPL_EACH_ARITHMETIC(FERRY_IMPL_DEFINE_ARITHMETIC)

// A null pointer to the family of T if T is arithmetic, else to `struct otherwise`.
#define FERRY_IMPL_FAMILY_CASE(name, T, kind) \
    const T * : (struct ferry_impl_ranks_1_to_8_of_##name##_ *)0,
#define FERRY_IMPL_ARITHMETIC_FAMILY(T, otherwise) \
    _Generic((const __typeof__(T) *)0,             \
        FERRY_IMPL_EACH_ARITHMETIC(FERRY_IMPL_FAMILY_CASE) default: (struct otherwise *)0)

// Named so that the compiler's complaint about an incomplete type is the remedy.
struct ferry_impl_needs_a_typedef_given_to_FERRY_DEFINE_VIEW;

#define FERRY_IMPL_NAME_FAMILY(name, T)               \
    typedef __typeof__(*FERRY_IMPL_ARITHMETIC_FAMILY( \
        T, ferry_impl_ranks_1_to_8_of_##name)) ferry_impl_FERRY_DEFINE_VIEW_of_##name
#define FERRY_IMPL_DEFINE_VIEW(name, T) \
    FERRY_IMPL_DEFINE_FAMILY(name, T, FERRY_IMPL_OPAQUE) FERRY_IMPL_NAME_FAMILY(name, T)
#define FERRY_IMPL_DEFINE_VIEW_NAMED(name, T) FERRY_IMPL_DEFINE_VIEW(name, T)

#define FERRY_IMPL_STANDARD_TYPEDEF(unused, position, T) FERRY_IMPL_NAME_FAMILY(T, T);
FERRY_IMPL_EACH(FERRY_IMPL_STANDARD_TYPEDEF, ~, int8_t, int16_t, int32_t, int64_t, uint8_t,
                uint16_t, uint32_t, uint64_t, size_t, ptrdiff_t, intptr_t, uintptr_t, intmax_t,
                uintmax_t, wchar_t)
FERRY_IMPL_EACH(FERRY_IMPL_STANDARD_TYPEDEF, ~, int_least8_t, int_least16_t, int_least32_t,
                int_least64_t, uint_least8_t, uint_least16_t, uint_least32_t, uint_least64_t,
                int_fast8_t, int_fast16_t, int_fast32_t, int_fast64_t, uint_fast8_t, uint_fast16_t,
                uint_fast32_t, uint_fast64_t)

// Pasting a prefix to a type's first token tells what that token is.
#define FERRY_IMPL_PROBE(prefix, T, otherwise) \
    FERRY_IMPL_SECOND(FERRY_IMPL_CAT(prefix, T), otherwise, ~)

// T without a leading `const`, and then without a leading `struct`, `union` or `enum`.
#define FERRY_IMPL_BARE_NAME(T) \
    FERRY_IMPL_WITHOUT(FERRY_IMPL_TAG_, FERRY_IMPL_WITHOUT(FERRY_IMPL_QUALIFIER_, T))
#define FERRY_IMPL_WITHOUT(prefix, T) FERRY_IMPL_PROBE(prefix, T, T)
#define FERRY_IMPL_QUALIFIER_const ~,
#define FERRY_IMPL_TAG_struct ~,
#define FERRY_IMPL_TAG_union ~,
#define FERRY_IMPL_TAG_enum ~,

// A null pointer to T's family: by type if T starts with a keyword, else by name.
#define FERRY_IMPL_FAMILY(T) \
    FERRY_IMPL_PROBE(FERRY_IMPL_KEYWORD_, FERRY_IMPL_BARE_NAME(T), FERRY_IMPL_FAMILY_BY_NAME)(T)
#define FERRY_IMPL_FAMILY_BY_TYPE(T) \
    FERRY_IMPL_ARITHMETIC_FAMILY(T, ferry_impl_needs_a_typedef_given_to_FERRY_DEFINE_VIEW)
#define FERRY_IMPL_FAMILY_BY_NAME(T)                                                   \
    _Generic((const __typeof__(T) *)0,                                                 \
        __typeof__(&*FERRY_IMPL_NAMED_FAMILY(T).element): &FERRY_IMPL_NAMED_FAMILY(T), \
        default: (struct ferry_impl_needs_a_typedef_given_to_FERRY_DEFINE_VIEW *)0)
#define FERRY_IMPL_NAMED_FAMILY(T) \
    (*(__typeof__(FERRY_IMPL_CAT(ferry_impl_FERRY_DEFINE_VIEW_of_, FERRY_IMPL_BARE_NAME(T))) *)0)
#define FERRY_IMPL_KEYWORD__Bool ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD__Complex ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_bool ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_char ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_double ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_float ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_int ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_long ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_short ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_signed ~, FERRY_IMPL_FAMILY_BY_TYPE,
#define FERRY_IMPL_KEYWORD_unsigned ~, FERRY_IMPL_FAMILY_BY_TYPE,

#define FERRY_IMPL_VIEW_TYPE(T, rank) \
    FERRY_IMPL_QUALIFIED_VIEW(T, FERRY_IMPL_FAMILY(T)->FERRY_IMPL_CAT(view_of_rank_, rank))
#define FERRY_IMPL_QUALIFIED_VIEW(T, pointer)                      \
    __typeof__(*__builtin_choose_expr(FERRY_IMPL_IS_CONST((T *)0), \
                                      (pointer)->ferry_impl_const_view, pointer))
#define FERRY_IMPL_PAIR_TYPE(T, rank) \
    __typeof__(*FERRY_IMPL_FAMILY(T)->FERRY_IMPL_CAT(pair_of_rank_, rank))
#define FERRY_IMPL_AS_CONST(view)                                                  \
    (*(__typeof__((view).ferry_impl_const_view))__builtin_memcpy(                  \
        &(__typeof__(*(view).ferry_impl_const_view)){0}, FERRY_IMPL_ADDRESS(view), \
        sizeof(__typeof__(view))))
#define FERRY_IMPL_ELEMENT_ALIGNMENT(view) __alignof__(*(view).data)
#endif

#endif
