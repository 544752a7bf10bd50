#include "md/published.h"

#include "common/app.h"

static const struct {
    md_problem problem;
    double temperature, pair_energy, pressure;
} published[] = {
    {{MD_LAMMPS, 20, 1.44, 0}, 1.44, -6.7733681, -5.0197073},
    {{MD_LAMMPS, 20, 1.44, 100}, 0.7574531, -5.7585055, 0.20726105},
    {{MD_LAMMPS, 10, 3, 0}, 3, -6.7733681, -3.7033504},
    {{MD_LAMMPS, 10, 3, 50}, 1.6842865, -4.8082494, 5.5666131},
    {{MD_LAMMPS, 10, 3, 100}, 1.6712577, -4.7875609, 5.6613913},
    {{MD_LAMMPS, 10, 3, 150}, 1.6444751, -4.7471034, 5.8614211},
    {{MD_LAMMPS, 10, 3, 200}, 1.6471542, -4.7509053, 5.8805431},
    {{MD_LAMMPS, 10, 3, 250}, 1.6645597, -4.7774327, 5.7526089},
    {{MD_MINIMD, 10, 1.44, 0}, 1.44, -6.773368, -5.019973},
    {{MD_MINIMD, 10, 1.44, 100}, 0.7208599, -5.701261, 0.5236926},
    {{MD_MINIMD, 10, 1.44, 1000}, 0.6980069, -5.668184, 0.7374521},
    {{MD_MINIMD, 16, 1.44, 100}, 0.7664122, -5.772278, 0.09799079},
    {{MD_MINIMD, 16, 1.44, 1000}, 0.7099636, -5.686254, 0.6419046},
    {{MD_MINIMD, 20, 1.44, 100}, 0.7522746, -5.750134, 0.2187181},
    {{MD_MINIMD, 20, 1.44, 1000}, 0.7016939, -5.673190, 0.7132916},
    {{MD_MINIMD, 30, 1.44, 100}, 0.7295161, -5.716058, 0.4437285},
    {{MD_MINIMD, 40, 1.44, 100}, 0.7017854, -5.671670, 0.7172867},
    {{MD_MINIMD, 60, 1.44, 100}, 0.7310629, -5.712170, 1.204577},
};

static bool agrees(const char *name, double value, double expected, double tolerance) {
    if (fabs(value - expected) <= tolerance) return true;
    app_warn("the %s is %.8g, but the published value is %.8g", name, value, expected);
    return false;
}

md_verdict md_verify(md_problem problem, md_thermo last) {
    // The motion is chaotic, so rounding errors show in long runs.
    double tolerance = problem.steps > 250 ? 1e-5 : 1e-6;
    for (size_t i = 0; i < sizeof published / sizeof *published; i++) {
        md_problem known = published[i].problem;
        if (known.recipe != problem.recipe || known.cells != problem.cells ||
            known.temperature != problem.temperature || known.steps != problem.steps)
            continue;
        bool all = agrees("temperature", last.temperature, published[i].temperature, tolerance);
        all &= agrees("pair energy", last.pair_energy, published[i].pair_energy, tolerance);
        all &= agrees("pressure", last.pressure, published[i].pressure, tolerance);
        return all ? MD_AGREES : MD_DISAGREES;
    }
    return MD_UNPUBLISHED;
}
