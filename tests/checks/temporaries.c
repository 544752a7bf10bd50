// Code that looks like that of writes.c, and is right.
#include "cases.h"

CASE(declared_at_the_top) {
    int j, k = 0;
    double t = 0, work[16] = {0}, grid[4][4], *cursor;
    for (int step = 0; step < n; step++) {
        FOR(i) {
            t = 0;
            for (j = 0; j < n; j++) work[j] = x[i + j];
            for (j = 0; j < 4; j++)
                for (k = 0; k < 4; k++) grid[j][k] = work[j] * work[k];
            for (cursor = work; cursor < work + 16; cursor++) t += *cursor;
            y[i] = t + grid[i % 4][2];
        }
        FOR(i) y[i] = (t = x[i]) * 2, y[i] += t;
    }
    (void)t;
    for (j = 0; j < n; j++) use(y[j]);
    for (j = 0; j < 16; j++) work[j] = 0;
    look_at(work);
    if (n > 2) k = 1;
    if (n > 2) use(k);
    SUM(i, t) t += x[i];
    use(t);
}

CASE(set_on_every_path) {
    double a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
    FOR(i) {
        if (x[i] > 0) a = 1;
        else if (x[i] < -1) a = 2;
        else a = 3;
        switch (i % 2) {
        case 0: b = 1; break;
        case 1: b = 2; break;
        }
        if (i < 5) c = 1;
        if (i >= 5) c = 2;
        do d = x[i]; while (d < 0);
        for (int k = 0; k < 3; k++) e = x[k];
        if (x[i] == 0) goto zero;
        f = 1;
        goto done;
    zero:
        f = 2;
    done:
        if (x[i] > 7) g = 1;
        else continue;
        y[i] = a + b + c + d + e + f + g;
    }
}

static int look_up(const double *x, int64_t key, double *found) {
    if (x[key] < 0) return 0;
    *found = x[key];
    return 1;
}

CASE(read_only_where_set) {
    double a = 0, b = 0, c = 0, d = 0, e = 0, previous = 0, best = 0;
    int has_b, has_d, where, nearest;
    FOR(i) {
        if (x[i] > 0 && i > 2) a = sqrt(x[i]);
        y[i] = 0;
        if (x[i] > 0 && i > 2) y[i] = a;
        has_b = 0;
        if (x[i] > 1) b = x[i], has_b = 1;
        y[i] += has_b ? b : 0;
        if (look_up(x, i, &c)) y[i] += c;
        has_d = 0;
        for (int k = 0; k < 8; k++)
            if (x[k] == x[i]) {
                d = k, has_d = 1;
                break;
            }
        if (has_d) y[i] += d;
        where = -1;
        for (int k = 0; k < i; k++)
            if (x[k] > 0 && (where < 0 || x[k] < best)) best = x[k], where = k;
        if (where >= 0) y[i] += best;
        if (n > 4) e = x[i];
        for (int k = 0; k < n; k++) {
            if (k > 0) y[i] += x[k] - previous;
            previous = x[k];
        }
        for (int k = 0; k < n; k++)
            if (x[k] <= x[i]) nearest = k;
        y[i] += e + nearest;
    }
}

CASE(work_arrays) {
    double power[8] = {0}, kept[8] = {0}, sorted[8] = {0}, solution[8] = {0}, one[8] = {0};
    double before[8] = {0}, after[8] = {0}, cleared[8] = {0}, *from, *to, *swap;
    int stack[32] = {0}, top = 0, count = 0, j = 0;
    FOR(i) {
        power[0] = 1;
        for (int k = 1; k < 8; k++) power[k] = power[k - 1] * x[i];
        count = 0;
        if (x[i] > 0) kept[count++] = x[i];
        if (x[i] > 1) kept[count++] = x[i + 1];
        for (int k = 0; k < count; k++) y[i] += kept[k];
        for (int k = 0; k < n; k++) {
            for (j = k; j > 0 && sorted[j - 1] > x[k]; j--) sorted[j] = sorted[j - 1];
            sorted[j] = x[k];
        }
        for (int k = n - 1; k >= 0; k--) {
            double rest = x[k];
            for (j = k + 1; j < n; j++) rest -= solution[j];
            solution[k] = rest;
        }
        top = 0;
        stack[top++] = (int)i;
        while (top > 0)
            if (stack[--top] > 1) stack[top] /= 2, top++;
        one[i % 8] = x[i];
        y[i] += one[i % 8];
        from = before, to = after;
        for (int k = 0; k < 8; k++) from[k] = x[k];
        for (int step = 0; step < n; step++) {
            for (int k = 0; k < 8; k++) to[k] = from[7 - k];
            swap = from, from = to, to = swap;
        }
        memset(cleared, 0, n * sizeof(double));
        cleared[i % 8] += from[0];
    }
}

static double total_of(double *values) { return values[0] + values[1]; }
static void fill(pair *out, double value) { *out = (pair){value, 2 * value}; }
static int depth(int *left) { return *left > 0 ? (--*left, 1 + depth(left)) : 0; }
typedef struct { double *out, *table; } context;
static void apply(context *given, int64_t i) { given->out[i] = given->table[0]; }

CASE(helpers) {
    double table[2] = {1, 2}, out, whole, copy[2];
    pair both = {0}, mixed = {1, 2};
    int left;
    FOR(i) {
        fill(&both, x[i]);
        update(&out);
        look_at(table);
        mixed.a = x[i] * mixed.b;
        left = 3;
        memcpy(copy, table, sizeof copy);
        y[i] = total_of(table) + both.b + out + mixed.a + modf(x[i], &whole) + depth(&left);
        context given = {y, table};
        apply(&given, i);
        double *pointer = table;
        y[i] += *pointer + whole + copy[1];
        pointer = y;
        pointer[i] += 1;
        pair own = mixed;
        own.b += 1;
    }
    use(table[0] + mixed.b);
    fill(&both, 1);
    update(&out);
    use(both.a + out);
}

CASE(teams) {
    double sum, first = 0, noted = 0, bins[4], *from = y, *to = y + n, *swap, t;
    TEAMS(i) {
        FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, 0, n), FERRY_SUM(sum), FERRY_ARRAY(FERRY_SUM(bins), 4)) {
            t = x[k];
            sum += t;
            bins[k % 4] += t;
        }
        FERRY_TEAM_ONCE(team) first = x[i], noted = 1;
        FERRY_TEAM_BROADCAST(team, first, 0);
        FERRY_TEAM_ONCE(team) y[i] = sum + noted + bins[1];
        TEAM_FOR(k) y[k] += first;
    }
    FERRY_FUSED(space, FERRY_TEAM(team))
        for (int step = 0; step < n; step++) {
            TEAM_FOR(k) to[k] = from[k];
            ferry_team_barrier(team);
            swap = from, from = to, to = swap;
        }
}

static double scratch, factor = 2, energy;
int counter;
static double scaled(double value) { return factor * value; }
static void deposit(double *total, double amount) { *total += amount; }
FERRY_BEGIN_DEVICE_CODE
int seen;
FERRY_END_DEVICE_CODE

CASE(file_scope) {
    SUM(i, energy) {
        scratch = scaled(x[i]) + factor;
        for (counter = 0; counter < 3; counter++) deposit(&energy, scratch);
        seen = 1;
    }
    use(energy + seen);
}

void file_scope_elsewhere(void) {
    for (counter = 0; counter < 3; counter++) scratch = counter, use(scratch);
}

CASE(the_users_own_region) {
    double sum = 0;
#pragma omp target map(tofrom : sum)
    sum += 1;
    use(sum);
}
