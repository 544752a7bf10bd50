#include "heat/deck.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/app.h"
#include "common/numbers.h"

// Within these magnitudes, the square of a density times an energy fits in a double.
static const double tiny = 1e-50, huge = 1e50;
static const double most_cells = 1e9, most_steps = 1e15;

static const char *const ignored_keys[] = {"use_cg",
                                           "use_jacobi",
                                           "use_chebyshev",
                                           "use_ppcg",
                                           "test_problem",
                                           "profiler_on",
                                           "use_c_kernels",
                                           "use_fortran_kernels",
                                           "use_cuda_kernels",
                                           "use_opencl_kernels",
                                           "halo_depth",
                                           "check_result",
                                           "preconditioner_on",
                                           "visit_frequency",
                                           "verbose_on",
                                           "presteps",
                                           "ch_cg_presteps",
                                           "ppcg_inner_steps",
                                           "epslim",
                                           "ch_cg_epslim",
                                           "errswitch",
                                           "ch_cg_errswitch",
                                           "num_chunks_per_rank",
                                           "tiles_per_task",
                                           "tiles_per_problem",
                                           "sub_tiles_per_tile",
                                           "reflective_boundary",
                                           NULL};

// These are ignored too, and their value is a word.
static const char *const ignored_choices[] = {"preconditioner_type", "opencl_vendor", "opencl_type",
                                              NULL};

// A key that takes a number. Tables of them end with `{0}`.
typedef struct {
    const char *key;
    double least, greatest;
    double *real;
    int64_t *integer;
    int64_t line; // Where it was last given, or 0.
} setting;

typedef struct {
    app_lines *lines;
    const char *name;
    char *rest; // Of the current line.
    heat_deck *deck;
    setting *settings;
} reader;

#define WARN(in, format, ...)                                                                \
    app_warn("%s: line %lld: " format, (in)->name, (long long)app_lines_number((in)->lines), \
             __VA_ARGS__)

static bool next_line(reader *in) {
    in->rest = app_lines_next(in->lines);
    if (!in->rest) return false;
    in->rest[strcspn(in->rest, "#!")] = '\0';
    for (char *c = in->rest; *c; c++) {
        // A comma between digits stays, so that "0,5" is refused and not read as 0.
        bool separates = *c == '=' || (strchr(",;", *c) && !isdigit((unsigned char)c[1]));
        *c = (char)(separates ? ' ' : tolower((unsigned char)*c));
    }
    return true;
}

static const char *next_key(reader *in) {
    const char *word = app_next_word(&in->rest);
    return word && strncmp(word, "tl_", 3) == 0 ? word + 3 : word;
}

static bool is(const char *word, const char *text) { return word && strcmp(word, text) == 0; }

static setting *find(setting *table, const char *key) {
    while (table->key && !is(key, table->key)) table++;
    return table->key ? table : NULL;
}

static bool read_value(reader *in, setting *entry) {
    const char *word = app_next_word(&in->rest);
    if (!word) return app_lines_fail(in->lines, "%s has no value; give it one", entry->key);
    double value = 0;
    if (!app_parse_real(word, &value) || value < entry->least || value > entry->greatest ||
        (entry->integer && !app_parse_integer(word, entry->integer)))
        return app_lines_fail(in->lines, "%s is '%.40s'; it must be a %snumber from %g to %g",
                              entry->key, word, entry->integer ? "whole " : "", entry->least,
                              entry->greatest);
    if (entry->real) *entry->real = value;
    if (entry->line)
        WARN(in, "%s replaces its value from line %lld", entry->key, (long long)entry->line);
    entry->line = app_lines_number(in->lines);
    return true;
}

static bool is_listed(const char *word, const char *const *list) {
    while (*list && !is(word, *list)) list++;
    return *list;
}

// Passes over the value of a key that is not used, if it has one. Any other word is the next key.
static void skip_value(reader *in) {
    static const char *const values[] = {"true", "false", ".true.", ".false.", "on", "off", NULL};
    char word[64];
    double number = 0;
    if (sscanf(in->rest, "%63s", word) == 1 &&
        (app_parse_real(word, &number) || is_listed(word, values)))
        app_next_word(&in->rest);
}

// The number of letters to insert, delete or replace.
static size_t edit_distance(const char *word, const char *key) {
    size_t row[64], length = strnlen(key, 63);
    for (size_t k = 0; k <= length; k++) row[k] = k;
    for (; *word; word++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            const size_t by_gap = 1 + (row[k] < row[k - 1] ? row[k] : row[k - 1]);
            const size_t by_letter = diagonal + (*word != key[k - 1]);
            diagonal = row[k];
            row[k] = by_gap < by_letter ? by_gap : by_letter;
        }
    }
    return row[length];
}

static bool refuse_unknown(reader *in, const char *key, const setting *known) {
    // It may be the rest of a number, as in "1 000" or "1.0 e-15".
    if (isdigit((unsigned char)*key) || strchr("+-.", *key) ||
        (strchr("de", *key) && strspn(key + 1, "+-0123456789") == strlen(key + 1)))
        return app_lines_fail(in->lines, "'%.40s' follows no key; write numbers without blanks",
                              key);
    const setting *nearest = known;
    for (const setting *entry = known; entry->key; entry++)
        if (edit_distance(key, entry->key) < edit_distance(key, nearest->key)) nearest = entry;
    if (nearest->key && edit_distance(key, nearest->key) <= 2)
        return app_lines_fail(in->lines, "there is no key '%.40s'; did you mean %s?", key,
                              nearest->key);
    return app_lines_fail(in->lines,
                          "there is no key '%.40s'; correct it, or put '!' before a comment", key);
}

static bool read_geometry(reader *in, heat_geometry *geometry) {
    const char *word = app_next_word(&in->rest);
    *geometry = is(word, "rectangle")                        ? HEAT_RECTANGLE
                : is(word, "circle") || is(word, "circular") ? HEAT_CIRCLE
                : is(word, "point")                          ? HEAT_POINT
                                                             : HEAT_EVERYWHERE;
    return *geometry != HEAT_EVERYWHERE ||
           app_lines_fail(in->lines, "geometry is '%.40s'; it must be rectangle, circle or point",
                          word ? word : "");
}

static bool check_state(reader *in, const heat_state *state, setting *keys) {
    static const char *const needs[][7] = {
        [HEAT_EVERYWHERE] = {"density", "energy"},
        [HEAT_RECTANGLE] = {"density", "energy", "xmin", "xmax", "ymin", "ymax"},
        [HEAT_CIRCLE] = {"density", "energy", "xmin", "ymin", "radius"},
        [HEAT_POINT] = {"density", "energy", "xmin", "ymin"},
    };
    long long number = state->number;
    if (number > 1 && state->geometry == HEAT_EVERYWHERE)
        return app_lines_fail(in->lines, "state %lld has no geometry; give it one", number);
    for (const char *const *key = needs[state->geometry]; *key; key++)
        if (!find(keys, *key)->line)
            return app_lines_fail(in->lines, "state %lld has no %s; give it one", number, *key);
    if (state->energy > 0 && state->energy < tiny)
        return app_lines_fail(in->lines, "energy is %g; it must be 0, or at least %g",
                              state->energy, tiny);
    if (state->geometry == HEAT_RECTANGLE &&
        (state->xmax < state->xmin || state->ymax < state->ymin))
        return app_lines_fail(in->lines, "state %lld has its %s; swap them", number,
                              state->xmax < state->xmin ? "xmax below xmin" : "ymax below ymin");
    return true;
}

static bool add_state(reader *in, const heat_state *state) {
    heat_deck *deck = in->deck;
    if (deck->state_count == HEAT_MOST_STATES)
        return app_lines_fail(in->lines, "a deck can have at most %d states", HEAT_MOST_STATES);
    int at = deck->state_count++;
    for (; at > 0 && deck->states[at - 1].number > state->number; at--)
        deck->states[at] = deck->states[at - 1];
    deck->states[at] = *state;
    return at == 0 || deck->states[at - 1].number != state->number ||
           app_lines_fail(in->lines, "there is already a state %lld; renumber one of them",
                          (long long)state->number);
}

static bool read_state(reader *in) {
    heat_state state = {0};
    setting keys[] = {
        {"density", tiny, huge, .real = &state.density}, {"energy", 0, huge, .real = &state.energy},
        {"xmin", -huge, huge, .real = &state.xmin},      {"xmax", -huge, huge, .real = &state.xmax},
        {"ymin", -huge, huge, .real = &state.ymin},      {"ymax", -huge, huge, .real = &state.ymax},
        {"radius", 0, huge, .real = &state.radius},      {0},
    };
    bool ok = read_value(in, &(setting){"state", 1, 1e9, .integer = &state.number});
    for (const char *key; ok && (key = next_key(in));) {
        setting *entry = find(keys, key);
        ok = entry                 ? read_value(in, entry)
             : is(key, "geometry") ? read_geometry(in, &state.geometry)
                                   : refuse_unknown(in, key, keys);
    }
    if (ok && state.number == 1 && state.geometry != HEAT_EVERYWHERE) {
        WARN(in, "ignoring the geometry of %s, which fills the domain", "state 1");
        state.geometry = HEAT_EVERYWHERE;
    }
    return ok && check_state(in, &state, keys) && add_state(in, &state);
}

static bool read_setting(reader *in, const char *key) {
    setting *entry = find(in->settings, key);
    if (entry) return read_value(in, entry);
    if (is(key, "state")) return read_state(in);
    // The second spelling is the one that TeaLeaf's Fortran version reads.
    const bool is_inverse =
        is(key, "coefficient_inverse_density") || is(key, "coefficient_inverrse_density");
    if (is_inverse || is(key, "coefficient_density")) {
        in->deck->inverse_density = is_inverse;
        return true;
    }
    // Taken for the domain's, the extents on the second half of a wrapped state would do harm.
    if (is(key, "geometry") || is(key, "density") || is(key, "energy") || is(key, "radius"))
        return app_lines_fail(in->lines, "%s belongs on a line that starts with 'state NUMBER'",
                              key);
    if (is_listed(key, ignored_choices)) return app_next_word(&in->rest), true;
    if (is_listed(key, ignored_keys)) return skip_value(in), true;
    return refuse_unknown(in, key, in->settings);
}

// Reads the first block from *tea to *endtea. Any other text may surround it.
static bool read_block(reader *in) {
    enum { BEFORE, INSIDE, AFTER } place = BEFORE;
    while (next_line(in)) {
        const char *key = next_key(in);
        if (place == BEFORE && is(key, "*tea"))
            place = INSIDE, key = next_key(in);
        else if (place != INSIDE && (is(key, "state") || find(in->settings, key)))
            WARN(in, "ignoring %s, which is not between *tea and *endtea", key);
        for (; key && place == INSIDE; key = next_key(in))
            if (is(key, "*endtea"))
                place = AFTER;
            else if (!read_setting(in, key))
                return false;
    }
    if (app_lines_error(in->lines)) return false;
    if (place == INSIDE)
        return app_lines_fail(
            in->lines, "the deck ends without *endtea; add that line if nothing else is missing");
    return place != BEFORE ||
           app_lines_fail_at(
               in->lines, 0,
               "there is no *tea; put the settings between a line *tea and a line *endtea");
}

static bool check_interval(reader *in, const char *low_key, const char *high_key) {
    const setting *low = find(in->settings, low_key), *high = find(in->settings, high_key);
    return *high->real - *low->real >= tiny ||
           app_lines_fail_at(in->lines, high->line > low->line ? high->line : low->line,
                             "%s is %g; it must be above %s, which is %g", high_key, *high->real,
                             low_key, *low->real);
}

// The default end_time does not cut short a deck that gives end_step.
static bool count_steps(reader *in) {
    const setting *end_time = find(in->settings, "end_time");
    bool has_end_step = find(in->settings, "end_step")->line;
    if (has_end_step && !end_time->line) return true;
    // The allowance keeps a quotient that has been rounded up from adding a step.
    double steps = ceil(*end_time->real / in->deck->dt * (1 - 1e-14));
    if (has_end_step) steps = fmin(steps, (double)in->deck->steps);
    if (steps > most_steps)
        return app_lines_fail_at(
            in->lines, end_time->line,
            "end_time is %.3g steps away; raise initial_timestep, or give end_step", steps);
    in->deck->steps = (int64_t)steps;
    return true;
}

bool heat_deck_read(app_lines *lines, const char *name, heat_deck *deck) {
    *deck = (heat_deck){.nx = 10,
                        .ny = 10,
                        .xmax = 100,
                        .ymax = 100,
                        .dt = 0.1,
                        .eps = 1e-15,
                        .max_iters = 10000,
                        .summary_frequency = 10};
    double end_time = 10;
    setting settings[] = {
        {"x_cells", 1, most_cells, .integer = &deck->nx},
        {"y_cells", 1, most_cells, .integer = &deck->ny},
        {"xmin", -huge, huge, .real = &deck->xmin},
        {"xmax", -huge, huge, .real = &deck->xmax},
        {"ymin", -huge, huge, .real = &deck->ymin},
        {"ymax", -huge, huge, .real = &deck->ymax},
        {"initial_timestep", tiny, huge, .real = &deck->dt},
        {"end_step", 0, most_steps, .integer = &deck->steps},
        {"end_time", 0, huge, .real = &end_time},
        {"max_iters", 1, most_steps, .integer = &deck->max_iters},
        {"eps", tiny, 1, .real = &deck->eps},
        {"summary_frequency", 0, most_steps, .integer = &deck->summary_frequency},
        {0},
    };
    reader in = {lines, name, NULL, deck, settings};
    if (!read_block(&in)) return false;
    if (deck->states[0].number != 1)
        return app_lines_fail_at(lines, 0,
                                 "there is no background; add 'state 1 density=... energy=...'");
    return check_interval(&in, "xmin", "xmax") && check_interval(&in, "ymin", "ymax") &&
           count_steps(&in);
}
