#include <string.h>

#include "support/support.h"

#include "abi/metadata.h"

static ferry_status find(const char *image, const char *kernel, ferry_impl_metadata *metadata) {
    return ferry_impl_find_metadata(image, strlen(image), kernel, metadata);
}

static void metadata_is_found_by_its_whole_name(void **state) {
    (void)state;
    const char image[] = "..ferry-metadata k_l12 1,0,0,0,0 5 ;.."
                         "ferry-metadata k_l1 4,20,8,0,0 99 0:13 2:* 3:0 ;..";
    ferry_impl_metadata metadata;
    assert_ok(find(image, "k_l", &metadata));
    assert_int_equal(metadata.body.overlap, 0);
    assert_ok(find(image, "k_l1", &metadata));
    assert_true(metadata.body.overlap == 4 && metadata.checksum == 99 && metadata.word_count == 2);
    assert_true(metadata.words[0].argument == 0 && metadata.words[0].word == 13);
    assert_true(metadata.words[1].argument == 3 && metadata.words[1].word == 0);
    assert_true(metadata.needs_memory[2] && !metadata.needs_memory[0] && !metadata.needs_memory[3]);
}

static void a_dense_copy_lists_its_views(void **state) {
    (void)state;
    ferry_impl_metadata metadata;
    assert_ok(
        find("ferry-metadata k 1,9,8,1,0 5 2:1 2:7 = 4,9,8,0,1 2@56,3,4,2,1,1 3@0,2,8,-1,0,0 ;",
             "k", &metadata));
    assert_true(metadata.body.has_no_loop && metadata.dense_body.is_stencil &&
                metadata.view_count == 2);
    const ferry_impl_assumed_view first = metadata.views[0], second = metadata.views[1];
    assert_true(first.argument == 2 && first.offset == 56 && first.rank == 3 &&
                first.element_size == 4);
    assert_true(first.unit_axis == 2 && first.is_written && first.origin == 1);
    assert_true(second.unit_axis < 0 && !second.is_written && second.origin < 0);
}

static void metadata_of_another_form_is_an_error(void **state) {
    (void)state;
    const char *const images[] = {"ferry-metadata k 1,0,0,0,0 5 0=1 ;",
                                  "ferry-metadata k 1,0,0,0,0 5 256:1 ;",
                                  "ferry-metadata k 1,0,0,0,0 5 0:x ;",
                                  "ferry-metadata k 1 5 ;",
                                  "ferry-metadata k 1,0,0,0,0 5 = 1,0,0,0,0 2@0,1 ;",
                                  "ferry-metadata k v2 ;"};
    for (size_t n = 0; n < sizeof images / sizeof *images; n++) {
        ferry_impl_metadata metadata;
        assert_fails(find(images[n], "k", &metadata), FERRY_ERR_FORMAT, "compile it again");
    }
}

SUITE_MAIN(cmocka_unit_test(metadata_is_found_by_its_whole_name),
           cmocka_unit_test(a_dense_copy_lists_its_views),
           cmocka_unit_test(metadata_of_another_form_is_an_error))
