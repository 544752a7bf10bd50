// A printf call, packed by a device for the host to format. First comes the format, and then for
// each conversion its arguments: a string's characters, or else eight bytes.
#ifndef FERRY_IMPL_MESSAGE_H
#define FERRY_IMPL_MESSAGE_H

#include <ferry/impl/compiler.h>

typedef struct {
    const char *start; // Its '%'.
    const char *modifiers; // Where those of length, such as "ll", would begin.
    const char *letter;
    bool takes_width, takes_precision; // As arguments.
    int precision; // -1 unless it is written out.
} ferry_impl_conversion;

static inline bool ferry_impl_is_one_of(char c, const char *set) {
    while (*set && *set != c) set++;
    return *set;
}

// Finds the first conversion in `text`, if there is one.
static inline bool ferry_impl_find_conversion(const char *text, ferry_impl_conversion *found) {
    while (*text && *text != '%') text++;
    if (!*text) return false;
    *found = (ferry_impl_conversion){.start = text++, .precision = -1};
    for (; ferry_impl_is_one_of(*text, "-+ #'*0123456789"); text++)
        found->takes_width |= *text == '*';
    if (text[0] == '.' && text[1] == '*') {
        found->takes_precision = true;
        text += 2;
    } else if (text[0] == '.') {
        for (found->precision = 0, text++; *text >= '0' && *text <= '9'; text++)
            if (found->precision < 1 << 24) found->precision = 10 * found->precision + *text - '0';
    }
    found->modifiers = text;
    while (ferry_impl_is_one_of(*text, "hljztL")) text++;
    found->letter = text;
    return *text;
}

static inline bool ferry_impl_converts_string(const ferry_impl_conversion *conversion) {
    return *conversion->modifiers == 's';
}

// Counts all that it is given, and stores what fits.
typedef struct {
    char *bytes;
    uint64_t room, size;
} ferry_impl_packer;

static inline void ferry_impl_pack_byte(ferry_impl_packer *packer, char byte) {
    if (packer->size < packer->room) packer->bytes[packer->size] = byte;
    packer->size++;
}

// A negative `limit` is none.
static inline void ferry_impl_pack_string(ferry_impl_packer *packer, const char *text, int limit) {
    for (int n = 0; n != limit && text[n]; n++) ferry_impl_pack_byte(packer, text[n]);
    ferry_impl_pack_byte(packer, '\0');
}

static inline void ferry_impl_pack_word(ferry_impl_packer *packer, uint64_t word) {
    for (int shift = 0; shift < 64; shift += 8) ferry_impl_pack_byte(packer, (char)(word >> shift));
}

// `words` holds the format's address and then the arguments. Returns the bytes that are needed.
static inline uint64_t ferry_impl_pack_message(char *to, uint64_t room, const uint64_t *words,
                                               int count) {
    ferry_impl_packer packer = {to, room, 0};
    const char *text = (const char *)(uintptr_t)words[0];
    ferry_impl_pack_string(&packer, text, -1);
    int next = 1;
    for (ferry_impl_conversion found; ferry_impl_find_conversion(text, &found);
         text = found.letter + 1) {
        if (*found.letter == '%') continue;
        const int stars = found.takes_width + found.takes_precision;
        if (next + stars >= count) break;
        for (int star = 0; star < stars; star++) ferry_impl_pack_word(&packer, words[next++]);
        const int limit = found.takes_precision ? (int)words[next - 1] : found.precision;
        const uint64_t word = words[next++];
        if (ferry_impl_converts_string(&found))
            ferry_impl_pack_string(&packer, word ? (const char *)(uintptr_t)word : "(null)", limit);
        else
            ferry_impl_pack_word(&packer, word);
    }
    return packer.size;
}

#endif
