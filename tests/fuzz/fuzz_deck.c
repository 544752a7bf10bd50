// Any bytes must give either a deck that can be run or a message. docs/contributing.md says how to
// run this.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "heat/deck.h"

static bool can_run(const heat_deck *deck) {
    bool can = deck->nx > 0 && deck->ny > 0 && deck->steps >= 0 && deck->max_iters > 0 &&
               isnormal(deck->dt / (heat_dx(deck) * heat_dy(deck))) && deck->state_count > 0;
    for (int n = 0; can && n < deck->state_count; n++) {
        const heat_state *state = &deck->states[n];
        can = state->density > 0 && state->energy >= 0 &&
              (n == 0) == (state->geometry == HEAT_EVERYWHERE) &&
              (n == 0 || state->number > state[-1].number);
    }
    return can;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static heat_deck deck;
    int file = memfd_create("deck", 0);
    if (write(file, data, size) != (ssize_t)size) abort();
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    app_lines *lines = app_lines_open(path);
    bool read = heat_deck_read(lines, path, &deck);
    if (read == (app_lines_error(lines) != NULL) || (read && !can_run(&deck))) abort();
    app_lines_close(lines);
    close(file);
    return 0;
}
