#include <string.h>

#include "support/support.h"

#include "abi/note.h"

static ferry_status find(const char *image, const char *kernel, ferry_impl_note *note) {
    return ferry_impl_find_note(image, strlen(image), kernel, note);
}

static void a_note_is_found_by_its_whole_name(void **state) {
    (void)state;
    const char image[] = "..ferry-note k_l12 1 5 ;..ferry-note k_l1 4 99 0:13 2:* 3:0 ;..";
    ferry_impl_note note;
    assert_ok(find(image, "k_l", &note));
    assert_int_equal(note.overlap, 0);
    assert_ok(find(image, "k_l1", &note));
    assert_true(note.overlap == 4 && note.seal == 99 && note.word_count == 2);
    assert_true(note.words[0].argument == 0 && note.words[0].word == 13);
    assert_true(note.words[1].argument == 3 && note.words[1].word == 0);
    assert_true(note.needs_memory[2] && !note.needs_memory[0] && !note.needs_memory[3]);
}

static void a_note_of_another_form_is_an_error(void **state) {
    (void)state;
    const char *const images[] = {"ferry-note k 1 5 0=1 ;", "ferry-note k 1 5 256:1 ;",
                                  "ferry-note k 1 5 0:x ;", "ferry-note k v2 ;"};
    for (size_t n = 0; n < sizeof images / sizeof *images; n++) {
        ferry_impl_note note;
        assert_fails(find(images[n], "k", &note), FERRY_ERR_FORMAT, "compile it again");
    }
}

SUITE_MAIN(cmocka_unit_test(a_note_is_found_by_its_whole_name),
           cmocka_unit_test(a_note_of_another_form_is_an_error))
