// The advice that depends on times, from totals that are made up here.
#include <stdlib.h>
#include <string.h>

#include "base/space.h"
#include "profile/activities.h"
#include "support/support.h"

static const struct ferry_impl_space gpu = {.index = 5, .name = "nvidia:0"};

static void record(ferry_impl_event_kind kind, const char *label, int calls, int64_t nanoseconds) {
    const ferry_impl_event event = {kind, .subject = {label, &gpu, NULL}};
    for (int call = 0; call < calls; call++)
        ferry_impl_activity_add_call(ferry_impl_activity_of(&event), nanoseconds);
}

static void only_what_is_frequent_and_short_draws_advice(void **state) {
    (void)state;
    record(FERRY_IMPL_EVENT_FOR, "short", 2000, 11000);
    record(FERRY_IMPL_EVENT_FOR, "long", 2000, 900000);
    record(FERRY_IMPL_EVENT_FOR, "rare", 20, 11000);
    record(FERRY_IMPL_EVENT_ALLOCATION, "temporary", 100, 0);
    char *report = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&report, &length);
    ferry_impl_print_profile(file, 2000000000);
    fclose(file);
    assert_contains(report, "1.8 s  90.0%      2000     900 us     900 us  nvidia:0   long\n");
    assert_contains(report, "advice: 'short' (2000 times) is bound by the cost of launching");
    assert_contains(report, "FERRY_FUSED");
    assert_contains(report, "advice: 'temporary' (100 times) is created again");
    assert_null(strstr(report, "advice: 'long'"));
    assert_null(strstr(report, "advice: 'rare'"));
    free(report);
}

SUITE_MAIN(cmocka_unit_test(only_what_is_frequent_and_short_draws_advice))
