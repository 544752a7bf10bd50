// ferry-md: the Lennard-Jones melt of LAMMPS and miniMD.
#include <stdlib.h>

#include "common/app.h"
#include "common/json.h"
#include "common/progress.h"
#include "common/save.h"
#include "md/md.h"
#include "md/published.h"

static const char *const recipe_names[] = {"lammps", "minimd", NULL};

typedef struct {
    md_thermo first, last;
    double seconds, atom_steps_per_second;
    md_verdict verdict;
} outcome;

// A sound run keeps its energy to a fraction of a percent. One that blows up gains powers of ten.
static void check_stable(const md_system *md, md_thermo first, md_thermo last) {
    double scale = 1.5 * first.temperature - first.pair_energy;
    if (fabs(last.total_energy - first.total_energy) <= scale) return;
    app_fail("the energy per atom went from %.4g to %.4g by step %lld: the atoms move too fast for "
             "the time step; choose a lower --temperature",
             first.total_energy, last.total_energy, (long long)md->step);
}

static outcome run(md_system *md, md_problem problem) {
    outcome result = {.first = md_measure(md)};
    double start = app_seconds();
    while (md->step < problem.steps) {
        int64_t left = problem.steps - md->step;
        md_advance(md, left < MD_REBUILD_INTERVAL ? left : MD_REBUILD_INTERVAL);
        app_progress("step %lld of %lld", (long long)md->step, (long long)problem.steps);
    }
    result.seconds = app_seconds() - start;
    result.atom_steps_per_second = md->step ? (double)md->count * md->step / result.seconds : 0;
    app_progress_clear();
    result.last = md_measure(md);
    check_stable(md, result.first, result.last);
    result.verdict = md_verify(problem, result.last);
    return result;
}

typedef struct {
    const md_system *md;
    const md_vector *positions;
} frame;

static const char *write_xyz(FILE *file, const void *content) {
    const md_system *md = ((const frame *)content)->md;
    const md_vector *positions = ((const frame *)content)->positions;
    fprintf(file,
            "%lld\nLattice=\"%.10f 0 0 0 %.10f 0 0 0 %.10f\" Properties=species:S:1:pos:R:3 "
            "step=%lld\n",
            (long long)md->count, md->box, md->box, md->box, (long long)md->step);
    for (int64_t i = 0; i < md->count; i++)
        fprintf(file, "Ar %.10f %.10f %.10f\n", positions[i].x, positions[i].y, positions[i].z);
    return NULL;
}

// Saves extended XYZ, with the atoms inside the box and in their first order.
static void save_xyz(const md_system *md, const char *path) {
    md_atoms atoms;
    app_check(FERRY_VIEW_CREATE(&atoms, ferry_host_space(), "atoms to write", md->count));
    app_check(FERRY_COPY(atoms, md->atoms));
    md_vector *positions = app_allocate((size_t)md->count, sizeof *positions);
    for (int64_t i = 0; i < md->count; i++)
        positions[FERRY_AT(atoms, i).id] = md_wrap(FERRY_AT(atoms, i).position, md->box);
    app_save(path, write_xyz, &(frame){md, positions});
    free(positions);
    app_check(FERRY_VIEW_DESTROY(&atoms));
}

static void print_json(const md_system *md, outcome result) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", ferry_space_name(md->space));
    app_json_integer(&json, "atoms", md->count);
    app_json_integer(&json, "steps", md->step);
    app_json_real(&json, "temperature", result.last.temperature);
    app_json_real(&json, "pair_energy", result.last.pair_energy);
    app_json_real(&json, "total_energy", result.last.total_energy);
    app_json_real(&json, "pressure", result.last.pressure);
    app_json_real(&json, "seconds", result.seconds);
    app_json_real(&json, "atom_steps_per_second", result.atom_steps_per_second);
    if (result.verdict != MD_UNPUBLISHED)
        app_json_bool(&json, "verified", result.verdict == MD_AGREES);
    app_json_end(&json);
}

static void print_row(int64_t step, md_thermo row) {
    printf("%8lld %13.8g %13.8g %13.8g %13.8g\n", (long long)step, row.temperature, row.pair_energy,
           row.total_energy, row.pressure);
}

static void print_text(const md_system *md, outcome result) {
    static const char *const verdicts[] = {"nothing is published for these settings",
                                           "matches the published values",
                                           "DIFFERS from the published values"};
    printf("Lennard-Jones melt of %lld atoms, on %s\n", (long long)md->count,
           ferry_space_name(md->space));
    printf("%8s %13s %13s %13s %13s\n", "step", "temperature", "pair energy", "total energy",
           "pressure");
    print_row(0, result.first);
    if (md->step > 0) print_row(md->step, result.last);
    printf("%.4g s, %.4g atom-steps per second; %s\n", result.seconds, result.atom_steps_per_second,
           verdicts[result.verdict]);
}

int main(int argc, char **argv) {
    md_problem problem = {.cells = 20, .temperature = 1.44, .steps = 100};
    int recipe = MD_LAMMPS;
    const char *xyz_path = NULL;
    const app_option options[] = {
        // Fewer cells let an atom meet two images of another; more overflow a 32-bit index.
        {"--cells N", "lattice cells a side, for 4 N^3 atoms", .integer = &problem.cells, .min = 4,
         .max = 812},
        {"--steps N", "time steps", .integer = &problem.steps},
        {"--temperature T", "starting temperature", .real = &problem.temperature},
        {"--velocities CODE", "whose starting velocities", .choice = &recipe,
         .choices = recipe_names},
        {"--xyz FILE", "write the last positions as XYZ", .text = &xyz_path},
        {0},
    };
    const app_command command = {
        "ferry-md", "Melts a Lennard-Jones crystal, as LAMMPS and miniMD do.", options};
    app_context app = app_parse(&command, argc, argv);
    problem.recipe = (md_recipe)recipe;
    app_start(&app);
    if (xyz_path) app_claim_output(xyz_path, app.json); // Fails now, not after a long run.

    md_system md = md_create(app.space, (int)problem.cells, problem.temperature, problem.recipe);
    outcome result = run(&md, problem);
    (app.json ? print_json : print_text)(&md, result);
    if (xyz_path) save_xyz(&md, xyz_path);
    md_destroy(&md);
    return app_finish(result.verdict != MD_DISAGREES);
}
