// A scan may write to memory only in its final pass.
#include "cases.h"

static void put(double *out, double value) { *out = value; }
static void put_if(bool condition, double *out, double value) {
    if (!condition) return;
    *out = value;
}

void outside_the_final_pass(ferry_space space, int n, FERRY_VIEW(double, 1) view, double *y) {
    double sum;
    SCAN(i, sum) {
        FERRY_AT(view, i) += 1; // error: 'view' also runs outside the scan's final pass; put it under 'if (is_final)'
        y[i] = sum; // error: final
        put(&y[i], sum); // error: 'y'
        update(&y[i]); // error: 'y'
        look_at(y);
        FERRY_ATOMIC_ADD(y, 1); // error: 'y'
        memset(y, 0, 8); // error: final
        if (!is_final) y[i] = 1; // error: final
        if (is_final || i == 0) y[i] = 1; // error: final
        if (is_final) y[i] = 1;
        else y[i] = 2; // error: final
        sum += 1;
    }
}

void in_a_team(ferry_team team, int n, double *y) {
    double sum, visits = 0, t;
    FERRY_TEAM_SCAN(team, FERRY_RANGE(k, 0, n), FERRY_SUM(sum), FERRY_FINAL(last)) {
        t = y[k];
        y[k] = sum; // error: 'if (last)'
        visits++; // error: 'visits'
        sum += t;
    }
}

CASE(in_the_final_pass) {
    double sum, t;
    SCAN(i, sum) {
        double own[2], unused;
        put(own, x[i]);
        update(own);
        t = own[0];
        if (is_final) y[i] = sum;
        if (t > 0 && is_final == true) FERRY_ATOMIC_ADD(y, 1);
        const bool keeps = is_final && t > 0;
        if (keeps) put(y, t);
        put_if(is_final, y, t);
        *(is_final ? y : &unused) = t;
        is_final && (y[i] = 1);
        sum += t;
        if (!is_final) continue;
        y[i] = sum;
    }
}
