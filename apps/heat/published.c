#include "heat/published.h"

#include <string.h>

static const heat_state standard_states[] = {
    {1, HEAT_EVERYWHERE, .density = 100, .energy = 0.0001},
    {2, HEAT_RECTANGLE, 0.1, 25, 0, 1, 1, 2, 0},
    {3, HEAT_RECTANGLE, 0.1, 0.1, 1, 6, 1, 2, 0},
    {4, HEAT_RECTANGLE, 0.1, 0.1, 5, 6, 1, 8, 0},
    {5, HEAT_RECTANGLE, 0.1, 0.1, 5, 10, 7, 8, 0},
};

static const struct {
    int64_t side, steps;
    double temperature;
} published[] = {
    {10, 10, 157.55084183279294},   {64, 1, 108.4697720003111},     {250, 10, 106.27221178646569},
    {500, 10, 99.955877498324000},  {512, 20, 103.4697091898282},   {1000, 2, 91.61051549004094},
    {1000, 4, 93.48844542172745},   {1000, 10, 97.277332050749976}, {1024, 20, 101.2100932683400},
    {2000, 2, 90.10618606381739},   {2000, 4, 92.13313338102208},   {2000, 10, 96.05026999605091},
    {4000, 2, 89.44258537125111},   {4000, 4, 91.50788514428132},   {4000, 10, 95.462351583362249},
    {4096, 1, 87.89826115915487},   {8000, 2, 89.13203173864531},   {8000, 4, 91.20746325516782},
    {8000, 10, 95.174738768320850},
};

void heat_standard_deck(heat_deck *deck, int64_t side, int64_t steps) {
    *deck = (heat_deck){.nx = side,
                        .ny = side,
                        .xmax = 10,
                        .ymax = 10,
                        .dt = 0.004,
                        .eps = 1e-15,
                        .steps = steps,
                        .max_iters = 10000,
                        .summary_frequency = 10,
                        .state_count = sizeof standard_states / sizeof *standard_states};
    memcpy(deck->states, standard_states, sizeof standard_states);
}

static bool same_state(const heat_state *a, const heat_state *b) {
    return a->geometry == b->geometry && a->density == b->density && a->energy == b->energy &&
           (a->geometry == HEAT_EVERYWHERE ||
            (a->xmin == b->xmin && a->xmax == b->xmax && a->ymin == b->ymin && a->ymax == b->ymax));
}

// Decks often carry another size's test_problem, so the problem itself is compared.
static bool is_standard(const heat_deck *deck) {
    heat_deck standard;
    heat_standard_deck(&standard, deck->nx, deck->steps);
    bool same = deck->ny == standard.ny && deck->xmin == standard.xmin &&
                deck->xmax == standard.xmax && deck->ymin == standard.ymin &&
                deck->ymax == standard.ymax && deck->dt == standard.dt && !deck->inverse_density &&
                deck->state_count == standard.state_count;
    for (int n = 0; same && n < deck->state_count; n++)
        same = same_state(&deck->states[n], &standard.states[n]);
    return same;
}

double heat_published_temperature(const heat_deck *deck) {
    for (size_t n = 0; n < sizeof published / sizeof *published; n++)
        if (published[n].side == deck->nx && published[n].steps == deck->steps && is_standard(deck))
            return published[n].temperature;
    return 0;
}
