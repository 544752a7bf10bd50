#include "memory/loans.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/space.h"

enum { SMALLEST_LOAN = 4096 };

static pthread_mutex_t idle_loans_lock = PTHREAD_MUTEX_INITIALIZER;
static ferry_impl_loan *idle_loans[FERRY_IMPL_MAX_SPACES];

static bool release_idle_loans(int space) {
    pthread_mutex_lock(&idle_loans_lock);
    ferry_impl_loan *loan = idle_loans[space];
    idle_loans[space] = NULL;
    pthread_mutex_unlock(&idle_loans_lock);
    const bool had_any = loan != NULL;
    while (loan) {
        ferry_impl_loan *next = loan->next;
        ferry_impl_block_release(&loan->block);
        free(loan);
        loan = next;
    }
    return had_any;
}

bool ferry_impl_loans_drain(ferry_space space) { return release_idle_loans(space->index); }

static void release_all_idle_loans(void) {
    for (int space = 0; space < FERRY_IMPL_MAX_SPACES; space++) release_idle_loans(space);
}

static ferry_impl_loan *take_smallest_fitting_loan(ferry_space space, size_t bytes) {
    pthread_mutex_lock(&idle_loans_lock);
    ferry_impl_loan **best = NULL;
    for (ferry_impl_loan **link = &idle_loans[space->index]; *link; link = &(*link)->next)
        if ((*link)->block.bytes >= bytes && (!best || (*link)->block.bytes < (*best)->block.bytes))
            best = link;
    ferry_impl_loan *loan = best ? *best : NULL;
    if (loan) *best = loan->next;
    pthread_mutex_unlock(&idle_loans_lock);
    return loan;
}

// What lies idle is all too small, and the new block can serve in its place from now on.
static ferry_status make_loan(ferry_space space, size_t bytes, ferry_impl_loan **loan) {
    ferry_impl_loans_drain(space);
    *loan = malloc(sizeof **loan);
    if (!*loan) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host is out of memory");
    const ferry_status status = ferry_impl_block_acquire(
        space, false, bytes > SMALLEST_LOAN ? bytes : SMALLEST_LOAN, &(*loan)->block);
    if (status != FERRY_OK) free(*loan);
    ferry_impl_at_finalize(release_all_idle_loans); // After the pool's, so that it runs before.
    return status;
}

ferry_status ferry_impl_loans_add(ferry_impl_loan **loans, ferry_space space, size_t bytes) {
    ferry_impl_loan *loan = take_smallest_fitting_loan(space, bytes);
    if (!loan) FERRY_TRY(make_loan(space, bytes, &loan));
    loan->next = *loans;
    *loans = loan;
    return FERRY_OK;
}

void ferry_impl_loans_return(ferry_impl_loan *loans) {
    if (!loans) return;
    pthread_mutex_lock(&idle_loans_lock);
    while (loans) {
        ferry_impl_loan *loan = loans, **idle = &idle_loans[loan->block.space->index];
        loans = loan->next;
        loan->next = *idle;
        *idle = loan;
    }
    pthread_mutex_unlock(&idle_loans_lock);
}
