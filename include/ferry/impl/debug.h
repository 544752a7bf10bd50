// What FERRY_PRINTF and FERRY_ASSERT expand to.
#ifndef FERRY_IMPL_DEBUG_H
#define FERRY_IMPL_DEBUG_H

#include <stdio.h>

#include <ferry/impl/connector.h>

// Never called: it has the compiler check a format.
__attribute__((format(printf, 1, 2))) int ferry_impl_check_format(const char *format, ...);

FERRY_IMPL_API __attribute__((format(printf, 4, 5))) void
ferry_impl_assertion_failed(const char *file, int line, const char *text, const char *format, ...);

#if FERRY_IMPL_GPU_PASS
FERRY_IMPL_OUT_OF_LINE void ferry_impl_post_output(const uint64_t *words, int count) {
    ferry_impl_mailbox *mailbox = ferry_impl_own_mailbox;
    if (!mailbox) return;
    const uint64_t size = ferry_impl_pack_message(NULL, 0, words, count);
    const uint64_t at = ferry_impl_count_in(&mailbox->output_bytes, sizeof size + size);
    if (at == 0) *mailbox->has_mail = 1;
    const bool fits = at + sizeof size + size <= FERRY_IMPL_OUTPUT_BYTES;
    ferry_impl_count_in(fits ? &mailbox->messages : &mailbox->lost_messages, 1);
    if (!fits) return;
    __builtin_memcpy(mailbox->output + at, &size, sizeof size);
    ferry_impl_pack_message(mailbox->output + at + sizeof size, size, words, count);
}

FERRY_IMPL_OUT_OF_LINE void ferry_impl_post_assertion(const char *file, int line, const char *text,
                                                      const uint64_t *words, int count) {
    ferry_impl_fault *fault = ferry_impl_claim_fault();
    if (!fault) return;
    ferry_impl_place_fault(fault, FERRY_IMPL_FAILED_ASSERTION, file, line, text);
    ferry_impl_pack_message(fault->message, sizeof fault->message, words, count);
}

FERRY_IMPL_INLINE uint64_t ferry_impl_word_of_real(double value) {
    uint64_t word;
    __builtin_memcpy(&word, &value, sizeof word);
    return word;
}

#ifdef __cplusplus
extern "C++" template <class T> FERRY_IMPL_TEMPLATE_INLINE uint64_t ferry_impl_word_of(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return ferry_impl_word_of_real((double)value);
    else
        return (uint64_t)value;
}
#define FERRY_IMPL_WORD_OF(unused, remaining, x) ferry_impl_word_of(x),
#else
#define FERRY_IMPL_IF_REAL(x, real, otherwise) \
    __builtin_choose_expr(__builtin_classify_type(x) == 8, real, otherwise)
#define FERRY_IMPL_WORD_OF(unused, remaining, x)                                        \
    FERRY_IMPL_IF_REAL(x, ferry_impl_word_of_real((double)FERRY_IMPL_IF_REAL(x, x, 0)), \
                       (uint64_t)FERRY_IMPL_IF_REAL(x, 0, x)),
#endif
#define FERRY_IMPL_WORDS(...)                                                       \
    FERRY_IMPL_LIST(uint64_t, FERRY_IMPL_EACH(FERRY_IMPL_WORD_OF, ~, __VA_ARGS__)), \
        FERRY_IMPL_COUNT(__VA_ARGS__)

#define FERRY_IMPL_PRINTF(...) ferry_impl_post_output(FERRY_IMPL_WORDS(__VA_ARGS__))
#define FERRY_IMPL_FAIL_ASSERTION(text, ...) \
    ferry_impl_post_assertion(__FILE__, __LINE__, text, FERRY_IMPL_WORDS(__VA_ARGS__))
#else
#define FERRY_IMPL_PRINTF(...) (ferry_impl_need_mailbox(), (void)printf(__VA_ARGS__))
#define FERRY_IMPL_FAIL_ASSERTION(text, ...) \
    (ferry_impl_need_mailbox(), ferry_impl_assertion_failed(__FILE__, __LINE__, text, __VA_ARGS__))
#endif

#define FERRY_IMPL_ASSERT(text, ...)                                                        \
    FERRY_IMPL_SECOND(FERRY_IMPL_CAT(FERRY_IMPL_ASSERT_OF_, FERRY_IMPL_COUNT(__VA_ARGS__)), \
                      FERRY_IMPL_ASSERT_WITH_MESSAGE)(text, __VA_ARGS__)
#define FERRY_IMPL_ASSERT_OF_1 ~, FERRY_IMPL_ASSERT_ALONE
#define FERRY_IMPL_ASSERT_ALONE(text, condition) \
    FERRY_IMPL_ASSERT_WITH_MESSAGE(text, condition, "%s", "")

#if FERRY_IMPL_IS_CHECKED
#define FERRY_IMPL_ASSERT_WITH_MESSAGE(text, condition, ...) \
    ((condition) ? (void)0 : FERRY_IMPL_FAIL_ASSERTION(text, __VA_ARGS__))
#else
#define FERRY_IMPL_ASSERT_WITH_MESSAGE(text, condition, ...) \
    ((void)sizeof((condition) ? 0 : ferry_impl_check_format(__VA_ARGS__)))
#endif

#endif
