// `break` and `continue` that Ferry's macros would take, and those that are the user's own.
#include "cases.h"

#define STOP_IF(condition) if (condition) break

CASE(leaves_a_body) {
    double sum;
    FOR(i) if (x[i] < 0) break; // error: 'break' cannot end FERRY_PARALLEL_FOR
    SUM(i, sum) { STOP_IF(x[i] < 0); } // error: FERRY_PARALLEL_REDUCE
    SCAN(i, sum) { break; } // error: FERRY_PARALLEL_SCAN
    FERRY_FUSED(space, FERRY_TEAM(team)) { break; } // error: FERRY_FUSED
    TEAMS(i) {
        for (int step = 0; step < n; step++) {
            TEAM_FOR(k) if (x[k] < 0) break; // error: FERRY_TEAM_FOR
            FERRY_TEAM_ONCE(team) { break; } // error: 'break' would leave only the block of FERRY_TEAM_ONCE
            FERRY_TEAM_ONCE(team) { continue; } // error: 'continue' would leave only the block
            y[i] = 1;
        }
        FERRY_TEAM_ONCE(team) { break; } // error: 'break'
        break; // error: FERRY_PARALLEL_TEAMS
    }
}

void swallowed(ferry_space space, int n, FERRY_VIEW(double, 1) view) {
    while (n--) FERRY_SCATTERING(space, view) { if (n == 2) break; } // error: FERRY_SCATTERING
    while (n--) FERRY_BATCH(space) { if (n == 2) break; } // error: FERRY_BATCH
    switch (n) {
    case 1: FERRY_SCATTERING(space, view) { break; } // error: FERRY_SCATTERING
    case 2: use(n);
    }
    FERRY_SCATTERING(space, view) { if (n) break; }
    while (n--) FERRY_SCATTERING(space, view) { if (n == 2) continue; }
}

CASE(the_users_own) {
    for (int step = 0; step < n; step++) {
        TEAMS(i) {
            for (int k = 0; k < n; k++) if (x[k] < 0) break;
            while (x[i] > 0) break;
            do break; while (0);
            switch (i) {
            case 0: break;
            default: continue;
            }
            TEAM_FOR(k) if (x[k] < 0) continue;
            FERRY_TEAM_ONCE(team) for (;;) break;
            FERRY_TEAM_ONCE(team) { if (i) continue; y[i] = 1; }
        }
        if (y[0] > 0) break;
    }
}
