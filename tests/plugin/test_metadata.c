#include <string.h>

#include "support/support.h"

#include "abi/metadata.h"

static ferry_status find(const char *image, const char *kernel, ferry_impl_metadata *metadata) {
    return ferry_impl_find_metadata(image, strlen(image), kernel, metadata);
}

static void metadata_is_found_by_its_whole_name(void **state) {
    (void)state;
    const char image[] = "..ferry-metadata k_l12 1 5 ;..ferry-metadata k_l1 4 99 0:13 2:* 3:0 ;..";
    ferry_impl_metadata metadata;
    assert_ok(find(image, "k_l", &metadata));
    assert_int_equal(metadata.overlap, 0);
    assert_ok(find(image, "k_l1", &metadata));
    assert_true(metadata.overlap == 4 && metadata.checksum == 99 && metadata.word_count == 2);
    assert_true(metadata.words[0].argument == 0 && metadata.words[0].word == 13);
    assert_true(metadata.words[1].argument == 3 && metadata.words[1].word == 0);
    assert_true(metadata.needs_memory[2] && !metadata.needs_memory[0] && !metadata.needs_memory[3]);
}

static void metadata_of_another_form_is_an_error(void **state) {
    (void)state;
    const char *const images[] = {"ferry-metadata k 1 5 0=1 ;", "ferry-metadata k 1 5 256:1 ;",
                                  "ferry-metadata k 1 5 0:x ;", "ferry-metadata k v2 ;"};
    for (size_t n = 0; n < sizeof images / sizeof *images; n++) {
        ferry_impl_metadata metadata;
        assert_fails(find(images[n], "k", &metadata), FERRY_ERR_FORMAT, "compile it again");
    }
}

SUITE_MAIN(cmocka_unit_test(metadata_is_found_by_its_whole_name),
           cmocka_unit_test(metadata_of_another_form_is_an_error))
