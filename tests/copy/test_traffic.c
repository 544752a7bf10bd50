// How many transfers a copy makes, how many bytes cross, and what a failed one does.
// The link wraps ferry_impl_transfer and ferry_impl_upload.
#include <stdlib.h>

#include "base/error.h"
#include "base/space.h"
#include "memory/memory.h"
#include "support/support.h"

static int transfers;
static size_t bytes_sent;
static bool transfers_fail;

__typeof__(ferry_impl_transfer) __real_ferry_impl_transfer, __wrap_ferry_impl_transfer;

ferry_status __wrap_ferry_impl_transfer(ferry_space to_space, void *to, ferry_space from_space,
                                        const void *from, size_t bytes) {
    if (transfers_fail) return FERRY_FAIL(FERRY_ERR_DEVICE, "unplugged");
    transfers++;
    bytes_sent += bytes;
    return __real_ferry_impl_transfer(to_space, to, from_space, from, bytes);
}

__typeof__(ferry_impl_upload) __real_ferry_impl_upload, __wrap_ferry_impl_upload;

ferry_status __wrap_ferry_impl_upload(ferry_space where, void *to, const void *from, size_t bytes) {
    // A launch sends its own arguments this way too, in multiples of 16 bytes.
    if (bytes % 16 != 0) transfers++, bytes_sent += bytes;
    return __real_ferry_impl_upload(where, to, from, bytes);
}

// One transfer to or from a device, and none on the host.
#define ASSERT_SENDS(call, bytes)                                      \
    do {                                                               \
        transfers = 0;                                                 \
        bytes_sent = 0;                                                \
        assert_ok(call);                                               \
        const bool sends = ferry_impl_is_device(space) && (bytes) > 0; \
        assert_int_equal(transfers, sends);                            \
        assert_int_equal(bytes_sent, sends ? (bytes) : 0);             \
    } while (0)

static void rows_travel_together_in_the_narrower_type(void **state) {
    (void)state;
    const ferry_space host = ferry_host_space();
    FERRY_VIEW(double, 2) wide, host_wide;
    FERRY_VIEW(float, 2) narrow, host_narrow;
    assert_ok(FERRY_VIEW_CREATE(&wide, space, "wide", 100, 10, FERRY_PADDED(16)));
    assert_ok(FERRY_VIEW_CREATE(&narrow, space, "narrow", 100, 10));
    assert_ok(FERRY_VIEW_CREATE(&host_wide, host, "host wide", 100, 10, FERRY_PADDED(12)));
    assert_ok(FERRY_VIEW_CREATE(&host_narrow, host, "host narrow", 100, 10, FERRY_COLUMN_MAJOR));
    ASSERT_SENDS(FERRY_COPY(wide, host_wide), 8000);
    ASSERT_SENDS(FERRY_COPY(host_wide, wide), 8000);
    ASSERT_SENDS(FERRY_COPY(narrow, host_wide), 4000);
    ASSERT_SENDS(FERRY_COPY(host_narrow, wide), 4000);
    ASSERT_SENDS(FERRY_COPY(wide, host_narrow), 4000);
    ASSERT_SENDS(FERRY_COPY(host_wide, narrow), 4000);
    ASSERT_SENDS(FERRY_FILL(wide, 1), 8);
    ASSERT_SENDS(FERRY_FILL(narrow, 1), 0);
    ASSERT_SENDS(FERRY_COPY(wide, wide), 0);
    assert_ok(FERRY_VIEW_DESTROY(&wide));
    assert_ok(FERRY_VIEW_DESTROY(&narrow));
    assert_ok(FERRY_VIEW_DESTROY(&host_wide));
    assert_ok(FERRY_VIEW_DESTROY(&host_narrow));
}

static void a_dense_pair_syncs_in_one_transfer_and_only_once(void **state) {
    (void)state;
    FERRY_PAIR(char, 2) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "pair", 1000, 5000, FERRY_COLUMN_MAJOR));
    ASSERT_SENDS(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE), 0);
    assert_ok(FERRY_PAIR_CHANGED(pair, FERRY_HOST_SIDE));
    ASSERT_SENDS(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE), 5000000);
    ASSERT_SENDS(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE), 0);
    ASSERT_SENDS(FERRY_PAIR_SYNC(pair, FERRY_HOST_SIDE), 0);
    assert_ok(FERRY_PAIR_DESTROY(&pair));
}

static void failures_come_back_as_a_status(void **state) {
    (void)state;
    if (!ferry_impl_is_device(space)) return;

    FERRY_PAIR(int, 2) pair;
    assert_ok(FERRY_PAIR_CREATE(&pair, space, "pair", 3, 3, FERRY_PADDED(4)));
    assert_ok(FERRY_PAIR_CHANGED(pair, FERRY_HOST_SIDE));
    transfers_fail = true;
    assert_fails(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE), FERRY_ERR_DEVICE, "'pair': unplugged");
    transfers_fail = false;
    ASSERT_SENDS(FERRY_PAIR_SYNC(pair, FERRY_DEVICE_SIDE), 9 * sizeof(int));

    if (space_is("emulated")) {
        // This makes every kernel fail. The handler would end the program.
        setenv("FERRY_EMULATED_SEED", "none", true);
        assert_fails(FERRY_FILL(pair.device, 1), FERRY_ERR_ARGUMENT, "FERRY_EMULATED_SEED");
        assert_fails(FERRY_COPY(pair.device, pair.host), FERRY_ERR_ARGUMENT, "'ferry copy'");
        unsetenv("FERRY_EMULATED_SEED");
    }
    assert_ok(FERRY_PAIR_DESTROY(&pair));
}

SUITE_MAIN(cmocka_unit_test(failures_come_back_as_a_status),
           cmocka_unit_test(rows_travel_together_in_the_narrower_type),
           cmocka_unit_test(a_dense_pair_syncs_in_one_transfer_and_only_once))
