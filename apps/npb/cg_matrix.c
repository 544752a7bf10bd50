#include "npb/cg_matrix.h"

#include <math.h>

#include "common/app.h"
#include "npb/random.h"

const npb_cg_problem npb_cg_classes[] = {
    {1400, 7, 15, 10, 8.5971775078648},     {7000, 8, 15, 12, 10.362595087124},
    {14000, 11, 15, 20, 17.130235054029},   {75000, 13, 75, 60, 22.712745482631},
    {150000, 15, 75, 110, 28.973605592845},
};

enum { MOST_ENTRIES = 16 };
#define LEAST_EIGENVALUE 0.1

typedef struct {
    int count;
    int32_t position[MOST_ENTRIES];
    double value[MOST_ENTRIES];
    double weight;
    int64_t first_term; // Where its outer product goes in the list of terms.
} sparse_vector;

FERRY_DEFINE_VIEW(sparse_vector);

// The slot that holds `position`, or else the first free one.
static int slot_of(const sparse_vector *w, int32_t position) {
    int slot = 0;
    while (slot < w->count && w->position[slot] != position) slot++;
    return slot;
}

static void set_entry(sparse_vector *w, int32_t position, double value) {
    int slot = slot_of(w, position);
    if (slot == w->count) w->count++;
    w->position[slot] = position;
    w->value[slot] = value;
}

// Rejections make the stream's position unpredictable, so one host thread draws all the vectors.
// Returns the number of terms in their outer products.
static int64_t draw_vectors(FERRY_VIEW(sparse_vector, 1) vectors, npb_cg_problem problem) {
    npb_stream stream = npb_stream_at(NPB_SEED, 1);
    int power_of_two = 1;
    while (power_of_two < problem.rows) power_of_two *= 2;
    double decay = pow(LEAST_EIGENVALUE, 1.0 / problem.rows);
    double weight = 1;
    int64_t terms = 0;
    for (int i = 0; i < problem.rows; i++) {
        sparse_vector w = {.weight = weight, .first_term = terms};
        while (w.count < problem.draws) {
            double value = npb_draw(&stream);
            int32_t position = (int32_t)(power_of_two * npb_draw(&stream));
            if (position < problem.rows && slot_of(&w, position) == w.count)
                set_entry(&w, position, value);
        }
        set_entry(&w, i, 0.5);
        FERRY_AT(vectors, i) = w;
        terms += w.count * w.count;
        weight *= decay;
    }
    return terms;
}

csr_matrix npb_cg_matrix(ferry_space space, npb_cg_problem problem) {
    FERRY_VIEW(sparse_vector, 1) drawn, vectors;
    app_check(FERRY_VIEW_CREATE(&drawn, ferry_host_space(), "drawn vectors", problem.rows));
    app_check(FERRY_VIEW_CREATE(&vectors, space, "vectors", problem.rows));
    csr_terms terms = csr_terms_create(space, draw_vectors(drawn, problem));
    app_check(FERRY_COPY(vectors, drawn));

    double diagonal = LEAST_EIGENVALUE - problem.shift;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, problem.rows), FERRY_RANGE(a, 0, MOST_ENTRIES),
                       FERRY_RANGE(b, 0, MOST_ENTRIES)) {
        const sparse_vector *w = &FERRY_AT(vectors, i);
        if (a >= w->count || b >= w->count) continue;
        double value = w->weight * w->value[a] * w->value[b];
        if (a == b && w->position[a] == i) value += diagonal;
        csr_set_term(terms, w->first_term + a * w->count + b, w->position[a], w->position[b],
                     value);
    }
    app_check(FERRY_VIEW_DESTROY(&drawn));
    app_check(FERRY_VIEW_DESTROY(&vectors));
    return csr_assemble(space, problem.rows, &terms);
}
