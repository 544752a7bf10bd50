#include "abi/metadata.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static const char metadata_heading[] = "ferry-metadata ";

// The text between the kernel's name and the metadata's closing semicolon, which is at `*close`.
static const char *fields_of_metadata(const char *image, size_t size, const char *kernel,
                                      const char **close) {
    const char *end = image + size;
    const size_t heading = strlen(metadata_heading), name = strlen(kernel);
    for (const char *at = image;
         (at = memmem(at, (size_t)(end - at), metadata_heading, heading));) {
        at += heading;
        if ((size_t)(end - at) > name && memcmp(at, kernel, name) == 0 && at[name] == ' ' &&
            (*close = memchr(at, ';', (size_t)(end - at))))
            return at + name;
    }
    return NULL;
}

static bool read_metadata(const char *fields, const char *close, ferry_impl_metadata *metadata) {
    char *at = NULL;
    metadata->overlap = (int)strtol(fields, &at, 10);
    metadata->checksum = strtoull(at, &at, 10);
    while (at < close && at[0] == ' ' && at[1] != ';') {
        const unsigned long argument = strtoul(at, &at, 10);
        if (argument >= FERRY_IMPL_MOST_PARAMETERS ||
            metadata->word_count == FERRY_IMPL_MOST_PARAMETERS || at++[0] != ':')
            return false;
        if (at[0] == '*')
            metadata->needs_memory[argument] = true, at++;
        else
            metadata->words[metadata->word_count++] =
                (ferry_impl_word){(uint32_t)argument, (uint32_t)strtoul(at, &at, 10)};
    }
    return at + 1 == close && metadata->overlap > 0;
}

ferry_status ferry_impl_find_metadata(const char *image, size_t size, const char *kernel,
                                      ferry_impl_metadata *metadata) {
    const char *close = NULL, *fields = fields_of_metadata(image, size, kernel, &close);
    *metadata = (ferry_impl_metadata){0};
    if (!fields || read_metadata(fields, close, metadata)) return FERRY_OK;
    return FERRY_FAIL(FERRY_ERR_FORMAT,
                      "its file was compiled with the plug-in of another Ferry; compile it again");
}
