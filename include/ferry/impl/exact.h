// The reducer behind FERRY_EXACT_SUM.
//
// A thread keeps its sum in three doubles, each of which takes the rounding errors of the one
// before. When they cannot hold it exactly, they spill into a long sum in the thread's own memory,
// which is not touched until then. Threads combine their sums as integers, digit by digit, and only
// over the digits that are in use.
#ifndef FERRY_IMPL_EXACT_H
#define FERRY_IMPL_EXACT_H

#include <ferry/impl/atomic.h>
#include <ferry/impl/long_sum.h>
#include <ferry/impl/reduce.h>
#include <ferry/impl/rounded.h>
#include <ferry/impl/team.h>

// A GPU cannot start a load ahead of the branch in an addition. So in a launch's own loop the first
// term of each index waits, and the terms of this many indices are added together.
enum { FERRY_IMPL_WAITING = 4 };

// The user's variable, as a body sees it.
typedef struct ferry_impl_needs_FERRY_EXACT_ADD {
    double high, middle, low; // `high` starts as -0, which leaves any term as it is.
    double waiting[FERRY_IMPL_WAITING]; // Newest first; -0 where there is none.
    bool has_terms, has_spilled;
    bool can_wait; // This index has not yet added a term.
    struct ferry_exact_sum *spill;
} ferry_impl_running_sum;

// On a GPU a call would cost the whole kernel twenty registers, and so half its threads.
#if FERRY_IMPL_REAL_GPU_PASS
#define FERRY_IMPL_RARE FERRY_IMPL_INLINE
#else
#define FERRY_IMPL_RARE static __attribute__((noinline, unused))
#endif

FERRY_IMPL_RARE void ferry_impl_spill(struct ferry_exact_sum *spill, bool has_spilled, double high,
                                      double middle, double low) {
    if (!has_spilled) {
        FERRY_IMPL_ROLLED
        for (int k = 0; k < FERRY_IMPL_DIGITS; k++)
            ((volatile int64_t *)spill->ferry_impl_digit)[k] = 0;
        spill->ferry_impl_seen = 0;
    }
    spill->ferry_impl_seen |= ferry_impl_seen_in(high);
    FERRY_IMPL_ROLLED
    for (int n = 0; n < 3; n++) {
        ferry_impl_long_add(spill, high);
        high = middle, middle = low;
    }
}

// Knuth's two-sum: adds to `*sum` and returns the rounding error, which is NaN on overflow.
FERRY_IMPL_INLINE double ferry_impl_two_sum(double *sum, double term) {
    const double before = *sum;
    *sum = ferry_impl_plus(before, term);
    const double taken = ferry_impl_minus(*sum, before);
    return ferry_impl_plus(ferry_impl_minus(before, ferry_impl_minus(*sum, taken)),
                           ferry_impl_minus(term, taken));
}

// By its bits, because -ffinite-math-only may compare NaN equal to 0.
FERRY_IMPL_INLINE bool ferry_impl_is_zero(double value) {
    return !(ferry_impl_bits_of(value) << 1);
}

FERRY_IMPL_INLINE void ferry_impl_add_at_once(ferry_impl_running_sum *sum, double term) {
    double high = sum->high, middle = sum->middle, low = sum->low;
    const double error = ferry_impl_two_sum(&middle, ferry_impl_two_sum(&high, term));
    if (__builtin_expect(!ferry_impl_is_zero(error), 0) &&
        !ferry_impl_is_zero(ferry_impl_two_sum(&low, error))) {
        // Starting afresh from this term keeps one outlier from slowing all that follow it.
        ferry_impl_spill(sum->spill, sum->has_spilled, sum->high, sum->middle, sum->low);
        high = term, middle = low = 0;
        sum->has_spilled = true;
    }
    sum->high = high, sum->middle = middle, sum->low = low;
}

FERRY_IMPL_INLINE void ferry_impl_running_add(ferry_impl_running_sum *sum, double term) {
    if (sum->can_wait)
        sum->waiting[0] = ferry_impl_opaque(term);
    else
        ferry_impl_add_at_once(sum, ferry_impl_opaque(term));
    sum->can_wait = false;
    sum->has_terms = true;
}

// Frees the first place for a waiting term, and returns the term that leaves the last.
FERRY_IMPL_INLINE double ferry_impl_move_waiting(ferry_impl_running_sum *sum) {
    const double oldest = sum->waiting[FERRY_IMPL_WAITING - 1];
    for (int n = FERRY_IMPL_WAITING - 1; n > 0; n--) sum->waiting[n] = sum->waiting[n - 1];
    sum->waiting[0] = ferry_impl_opaque(ferry_impl_double_of(FERRY_IMPL_SIGN_BIT));
    return oldest;
}

FERRY_IMPL_INLINE void ferry_impl_add_waiting(ferry_impl_running_sum *sum) {
    FERRY_IMPL_ROLLED
    for (int n = 0; n < FERRY_IMPL_WAITING; n++)
        ferry_impl_add_at_once(sum, ferry_impl_move_waiting(sum));
}

// Once the loop is unrolled, the test of `trip` folds away, and the loads stand side by side.
FERRY_IMPL_INLINE void ferry_impl_running_trip(ferry_impl_running_sum *sum, int64_t trip) {
    if (!FERRY_IMPL_GPU_PASS) return;
    if ((trip & (FERRY_IMPL_WAITING - 1)) == 0) ferry_impl_add_waiting(sum);
    ferry_impl_move_waiting(sum);
    sum->can_wait = true;
}

FERRY_IMPL_INLINE ferry_impl_running_sum ferry_impl_running_start(struct ferry_exact_sum *spill) {
    const double nothing = ferry_impl_double_of(FERRY_IMPL_SIGN_BIT);
    ferry_impl_running_sum sum = {.high = nothing, .spill = spill};
    for (int n = 0; n < FERRY_IMPL_WAITING; n++) sum.waiting[n] = nothing;
    return sum;
}

// The digits in use, from `low` up to `high`, and what the sum has seen.
typedef struct {
    int low, high;
    uint32_t seen;
} ferry_impl_reach;

FERRY_IMPL_INLINE ferry_impl_reach ferry_impl_no_reach(void) {
    return (ferry_impl_reach){FERRY_IMPL_DIGITS, 0, 0};
}

FERRY_IMPL_INLINE void ferry_impl_join_reaches(void *left, const void *right) {
    ferry_impl_reach *reach = (ferry_impl_reach *)left;
    const ferry_impl_reach *other = (const ferry_impl_reach *)right;
    if (other->low < reach->low) reach->low = other->low;
    if (other->high > reach->high) reach->high = other->high;
    reach->seen |= other->seen;
}

FERRY_IMPL_INLINE void ferry_impl_reach_to(ferry_impl_reach *reach, double value) {
    const ferry_impl_fixed number = ferry_impl_fixed_of(value);
    if (number.significand == 0) return;
    const ferry_impl_reach own = {(number.position + __builtin_ctzll(number.significand)) / 32,
                                  (number.position + 52) / 32 + 1, 0};
    ferry_impl_join_reaches(reach, &own);
}

FERRY_IMPL_RARE ferry_impl_reach ferry_impl_reach_of_spill(const struct ferry_exact_sum *spill) {
    ferry_impl_reach reach = ferry_impl_no_reach();
    reach.seen = (uint32_t)spill->ferry_impl_seen;
    FERRY_IMPL_ROLLED
    for (int k = 0; k < FERRY_IMPL_DIGITS; k++)
        if (spill->ferry_impl_digit[k] != 0)
            ferry_impl_join_reaches(&reach, FERRY_IMPL_TEMPORARY(ferry_impl_reach, {k, k + 1, 0}));
    return reach;
}

FERRY_IMPL_INLINE ferry_impl_reach ferry_impl_reach_of(const ferry_impl_running_sum *sum) {
    ferry_impl_reach reach =
        sum->has_spilled ? ferry_impl_reach_of_spill(sum->spill) : ferry_impl_no_reach();
    if (sum->has_terms) reach.seen |= ferry_impl_seen_in(sum->high);
    ferry_impl_reach_to(&reach, sum->high);
    ferry_impl_reach_to(&reach, sum->middle);
    ferry_impl_reach_to(&reach, sum->low);
    return reach;
}

FERRY_IMPL_INLINE int64_t ferry_impl_running_digit(const ferry_impl_running_sum *sum, int k) {
    return ferry_impl_digit_of(ferry_impl_fixed_of(sum->high), k) +
           ferry_impl_digit_of(ferry_impl_fixed_of(sum->middle), k) +
           ferry_impl_digit_of(ferry_impl_fixed_of(sum->low), k) +
           (sum->has_spilled && k < FERRY_IMPL_DIGITS ? sum->spill->ferry_impl_digit[k] : 0);
}

// As many digits as threads exchange at once.
enum { FERRY_IMPL_PIECE_DIGITS = FERRY_IMPL_PIECE_BYTES / sizeof(int64_t) };
typedef struct {
    int64_t digit[FERRY_IMPL_PIECE_DIGITS];
} ferry_impl_digits;

FERRY_IMPL_INLINE void ferry_impl_join_digits(void *left, const void *right) {
    for (int n = 0; n < FERRY_IMPL_PIECE_DIGITS; n++)
        ((ferry_impl_digits *)left)->digit[n] += ((const ferry_impl_digits *)right)->digit[n];
}

#define FERRY_IMPL_JOIN_IN_TEAM(team, x, join, identity)                                        \
    do {                                                                                        \
        __typeof__(x) neutral = identity, spare[FERRY_IMPL_SPARES] = {neutral};                 \
        ferry_impl_team_join(team,                                                              \
                             (ferry_impl_reducer){&(x), &neutral, spare, sizeof(x),             \
                                                  __alignof__(__typeof__(x)), join, false, 1}); \
    } while (0)

FERRY_IMPL_INLINE ferry_impl_reach ferry_impl_team_reach(struct ferry_impl_team team,
                                                         const ferry_impl_running_sum *sum) {
    ferry_impl_reach reach = ferry_impl_reach_of(sum);
    FERRY_IMPL_JOIN_IN_TEAM(team, reach, ferry_impl_join_reaches, ferry_impl_no_reach());
    return reach;
}

FERRY_IMPL_INLINE void ferry_impl_exact_team_conclude(struct ferry_impl_team team,
                                                      ferry_impl_reducer reducer,
                                                      ferry_impl_outputs outputs,
                                                      const ferry_impl_span *span) {
    (void)span;
    const ferry_impl_running_sum *sum = (ferry_impl_running_sum *)reducer.state;
    const ferry_impl_reach reach = ferry_impl_team_reach(team, sum);
    const bool rounds = outputs.size == sizeof(double);
    struct ferry_exact_sum *total =
        rounds ? sum->spill : (struct ferry_exact_sum *)outputs.variable;
    if (!rounds) *total = (struct ferry_exact_sum){{0}, 0};
    for (int k = reach.low; k < reach.high; k += FERRY_IMPL_PIECE_DIGITS) {
        ferry_impl_digits piece;
        for (int n = 0; n < FERRY_IMPL_PIECE_DIGITS; n++)
            piece.digit[n] = ferry_impl_running_digit(sum, k + n);
        FERRY_IMPL_JOIN_IN_TEAM(team, piece, ferry_impl_join_digits, (ferry_impl_digits){{0}});
        for (int n = 0; n < FERRY_IMPL_PIECE_DIGITS; n++)
            if (k + n < reach.high) total->ferry_impl_digit[k + n] = piece.digit[n];
    }
    total->ferry_impl_seen = reach.seen;
    if (rounds) *(double *)outputs.variable = ferry_impl_long_round(total, reach.low, reach.high);
}

#if FERRY_IMPL_GPU_PASS
// Moves the tally to the result, which leaves it empty for the next launch.
FERRY_IMPL_INLINE void ferry_impl_exact_conclude(const ferry_impl_slot *slot,
                                                 ferry_impl_reducer reducer) {
    (void)reducer;
    uint64_t *tally = (uint64_t *)ferry_impl_partial(slot, 0), *result = (uint64_t *)slot->result;
    const int words = sizeof(struct ferry_exact_sum) / sizeof *tally;
    FERRY_IMPL_ROLLED
    for (int n = ferry_impl_thread(); n < words; n += ferry_impl_block_size())
        result[n] = ferry_impl_atomic_exchange_ulong(&tally[n], 0);
}

// Integer sums have no order to keep, so all blocks add to one tally, which is the slot's partial.
// Going a digit at a time saves registers, which the kernel's loop would pay for.
FERRY_IMPL_INLINE void ferry_impl_exact_deposit(const ferry_impl_slot *slot,
                                                ferry_impl_reducer reducer,
                                                ferry_impl_chunk chunk) {
    (void)chunk;
    const struct ferry_impl_team block = ferry_impl_team_in_block(ferry_impl_block_size());
    struct ferry_exact_sum *tally = (struct ferry_exact_sum *)ferry_impl_partial(slot, 0);
    ferry_impl_running_sum *sum = (ferry_impl_running_sum *)reducer.state;
    ferry_impl_add_waiting(sum);
    const ferry_impl_reach reach = ferry_impl_team_reach(block, sum);
    for (int k = reach.low; k < reach.high; k++) {
        int64_t digit = ferry_impl_running_digit(sum, k);
        FERRY_IMPL_JOIN_IN_TEAM(block, digit, ferry_impl_join_sum_long, 0);
        if (block.rank == 0) ferry_impl_atomic_add_long(&tally->ferry_impl_digit[k], digit);
    }
    if (block.rank == 0) ferry_impl_atomic_any_bits_ulong(&tally->ferry_impl_seen, reach.seen);
    if (ferry_impl_blocks() > 1) return;
    ferry_impl_sync_block();
    ferry_impl_exact_conclude(slot, reducer);
}
#else
FERRY_IMPL_INLINE void ferry_impl_exact_deposit(const ferry_impl_slot *slot,
                                                ferry_impl_reducer reducer,
                                                ferry_impl_chunk chunk) {
    const ferry_impl_outputs partial = {.variable = ferry_impl_partial(slot, chunk.part),
                                        .size = sizeof(struct ferry_exact_sum)};
    ferry_impl_exact_team_conclude(ferry_impl_team_of(0, 1), reducer, partial, NULL);
}
#endif

// The kind of reducer clause, as impl/reducer.h describes it.
#define FERRY_IMPL_EXACT_CHECK(slot, x, ...)                                              \
    FERRY_IMPL_REQUIRE(                                                                   \
        FERRY_IMPL_HAS_TYPE(x, double) || FERRY_IMPL_HAS_TYPE(x, struct ferry_exact_sum), \
        "an exact sum needs a double or a ferry_exact_sum, and '" #x "' is not one"),
#define FERRY_IMPL_EXACT_OUTPUTS(slot, x, ...) {.variable = &x, .size = sizeof x, .is_exact = true}
#define FERRY_IMPL_EXACT_SHAPE(...) sizeof(struct ferry_exact_sum), ferry_impl_long_join, false, 1
#define FERRY_IMPL_EXACT_DECLARE(slot, x, ...)                                                    \
    FERRY_IMPL_LET(struct ferry_exact_sum ferry_impl_spill_of_##x)                                \
    FERRY_IMPL_LET(ferry_impl_running_sum x = ferry_impl_running_start(&ferry_impl_spill_of_##x)) \
    FERRY_IMPL_LET(const ferry_impl_reducer FERRY_IMPL_REDUCER_OF(x) = {.state = &x})
#define FERRY_IMPL_EXACT_ENTER(...)
#define FERRY_IMPL_EXACT_TRIP(slot, x, ...) ferry_impl_running_trip(&x, ferry_impl_trip_),
#if defined(FERRY_IMPL_UNROLLS_ANY_LOOP)
#define FERRY_IMPL_EXACT_HINT ~, _Pragma("clang loop unroll_count(FERRY_IMPL_WAITING)"),
#else
#define FERRY_IMPL_EXACT_HINT ~, FERRY_IMPL_REDUCE_HINT,
#endif
#define FERRY_IMPL_EXACT_RESUME(...) \
    FERRY_IMPL_REQUIRE(0, "a scan cannot take a FERRY_EXACT_SUM; use FERRY_SUM"),
#define FERRY_IMPL_EXACT_LEAVE(...)
#define FERRY_IMPL_EXACT_LOCATIONS(extra) 0
#define FERRY_IMPL_EXACT_STEP(name) ferry_impl_exact_##name

// Only a FERRY_ARRAY looks at the clause's operation, and this one refuses.
#define FERRY_IMPL_EXACT_ARRAY_KIND FERRY_IMPL_ARRAY
#define FERRY_IMPL_EXACT_ELEMENT_CHECK(...)                                                   \
    FERRY_IMPL_REQUIRE(0, "FERRY_ARRAY cannot take a FERRY_EXACT_SUM; give each sum its own " \
                          "clause")
#define FERRY_IMPL_EXACT_ELEMENT_KEEPS_ORDER(...) 0
#define FERRY_IMPL_EXACT_ELEMENT_JOIN(...) NULL
#define FERRY_IMPL_EXACT_ELEMENT_IDENTITY(...) {0}

#endif
