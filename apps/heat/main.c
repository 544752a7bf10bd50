// ferry-heat: TeaLeaf's implicit heat conduction, in one process or across MPI ranks.
#include <float.h>
#include <math.h>

#include "common/json.h"
#include "common/progress.h"
#include "heat/formats.h"
#include "heat/mesh.h"
#include "heat/published.h"

enum { FUSE_AUTO, FUSE_NEVER };
static const char *const fuse_names[] = {"auto", "never", NULL};

typedef struct {
    const char *deck, *png, *vtk;
} paths;

typedef struct {
    int64_t iterations, unconverged_steps;
    double seconds, published;
    heat_summary last;
    bool verified;
} report;

static void read_deck(paths files, bool prints_json, heat_deck *deck) {
    app_lines *lines = app_lines_open(files.deck);
    if (!heat_deck_read(lines, files.deck, deck)) app_fail("%s", app_lines_error(lines));
    app_lines_close(lines);
    app_claim_input(files.deck);
    if (files.png) app_claim_output(files.png, prints_json);
    if (files.vtk) app_claim_output(files.vtk, prints_json);
}

// Iterates in stretches, and shows progress between them.
static void take_step(const heat_mesh *mesh, const heat_deck *deck, int64_t step, report *run) {
    heat_recurrence now = heat_begin_step(mesh);
    double goal = fmax(deck->eps * deck->eps * now.rr, DBL_MIN / DBL_EPSILON);
    int64_t stretch = 1 + 100000000 / (deck->nx * deck->ny + 10000);
    while (isfinite(now.rr) && heat_goes_on(now, goal, deck->max_iters)) {
        int64_t pause = now.iterations + stretch;
        now = heat_iterate(mesh, now, goal, pause < deck->max_iters ? pause : deck->max_iters);
        if (job_rank() == 0)
            app_progress("step %lld of %lld, iteration %lld", (long long)step,
                         (long long)deck->steps, (long long)now.iterations);
    }
    if (!isfinite(now.rr))
        app_fail("step %lld overflows; use a shorter initial_timestep, or less extreme states",
                 (long long)step);
    heat_end_step(mesh, now);
    run->iterations += now.iterations;
    run->unconverged_steps += now.rr > goal;
}

static report simulate(const heat_mesh *mesh, const heat_deck *deck, bool shows_summaries) {
    report run = {.published = heat_published_temperature(deck)};
    bool prints = shows_summaries && job_rank() == 0;
    if (prints)
        printf("%8s %10s %16s %16s %22s\n", "Step", "Iterations", "Mass", "Energy", "Temperature");
    double start = app_seconds();
    for (int64_t step = 0; step <= deck->steps; step++) {
        if (step > 0) take_step(mesh, deck, step, &run);
        bool is_due = deck->summary_frequency > 0 && step % deck->summary_frequency == 0;
        if (step < deck->steps && !(shows_summaries && is_due)) continue;
        run.last = heat_summarise(mesh, deck);
        app_progress_clear();
        if (prints)
            printf("%8lld %10lld %16.10g %16.10g %22.17g\n", (long long)step,
                   (long long)run.iterations, run.last.mass, run.last.energy, run.last.temperature);
    }
    run.seconds = app_seconds() - start;
    run.verified = fabs(run.last.temperature - run.published) < 1e-5 * run.published;
    return run;
}

static heat_field gather(const heat_mesh *mesh, const heat_deck *deck, heat_field field) {
    heat_field whole = {0};
    if (job_rank() == 0)
        app_check(FERRY_VIEW_CREATE(&whole, ferry_host_space(), "whole mesh", deck->ny, deck->nx));
    job_gather(whole, heat_cells(mesh, field));
    return whole;
}

static void save_fields(const heat_mesh *mesh, const heat_deck *deck, paths files) {
    heat_field u = gather(mesh, deck, mesh->u), density = {0};
    if (files.vtk) density = gather(mesh, deck, mesh->density);
    const heat_snapshot snapshot = {deck, u.data, density.data};
    if (job_rank() == 0 && files.png) app_save(files.png, heat_write_png, &snapshot);
    if (job_rank() == 0 && files.vtk) app_save(files.vtk, heat_write_vtk, &snapshot);
    app_check(FERRY_VIEW_DESTROY(&u));
    app_check(FERRY_VIEW_DESTROY(&density));
}

static void print_json(ferry_space space, const heat_deck *deck, const report *run) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", ferry_space_name(space));
    app_json_integer(&json, "ranks", job_size());
    app_json_integer(&json, "x_cells", deck->nx);
    app_json_integer(&json, "y_cells", deck->ny);
    app_json_integer(&json, "steps", deck->steps);
    app_json_real(&json, "mass", run->last.mass);
    app_json_real(&json, "energy", run->last.energy);
    app_json_real(&json, "temperature", run->last.temperature);
    app_json_integer(&json, "iterations", run->iterations);
    app_json_bool(&json, "converged", run->unconverged_steps == 0);
    app_json_real(&json, "seconds", run->seconds);
    if (run->published > 0) app_json_bool(&json, "verified", run->verified);
    app_json_end(&json);
}

static void print_text(ferry_space space, const heat_deck *deck, const report *run) {
    printf("%lld x %lld cells on %s", (long long)deck->nx, (long long)deck->ny,
           ferry_space_name(space));
    if (job_size() > 1) printf(", in %d ranks", job_size());
    printf(": %.4g s. %s\n", run->seconds,
           run->verified        ? "Verified against the published temperature."
           : run->published > 0 ? "NOT verified."
                                : "This problem has no published result.");
}

// Explains what is wrong with the result, if anything.
static bool judge(const heat_deck *deck, const report *run) {
    bool is_wrong = run->published > 0 && !run->verified;
    if (run->unconverged_steps > 0)
        app_warn("%lld of %lld steps did not converge in %lld iterations; raise max_iters or eps",
                 (long long)run->unconverged_steps, (long long)deck->steps,
                 (long long)deck->max_iters);
    if (is_wrong)
        app_warn("the temperature is %.10g, but the published value is %.10g",
                 run->last.temperature, run->published);
    return run->unconverged_steps == 0 && !is_wrong;
}

int main(int argc, char **argv) {
    paths files = {0};
    bool exact = false;
    int fuse = FUSE_AUTO;
    const app_option options[] = {
        {"DECK", "a TeaLeaf input deck; - is standard input", .text = &files.deck},
        {"--exact", "give the same bits on every space and any number of ranks", .flag = &exact},
        {"--png FILE", "draw the final temperature", .text = &files.png},
        {"--vtk FILE", "write the final temperature, density and energy", .text = &files.vtk},
        {"--fuse WHEN", "run many iterations in one launch; not with --exact or several ranks",
         .choice = &fuse, .choices = fuse_names},
        {0},
    };
    const app_command command = {
        "ferry-heat", "Solves TeaLeaf's heat conduction problem by conjugate gradients.", options};
    app_context app = app_parse(&command, argc, argv);
    job_start(&app);

    static heat_deck deck;
    if (job_rank() == 0) read_deck(files, app.json, &deck);
    job_broadcast(&deck, sizeof deck);
    heat_mesh mesh = heat_mesh_create(app.space, job_split(deck.nx, deck.ny));
    mesh.exact = exact;
    mesh.unfused = fuse == FUSE_NEVER;
    heat_mesh_paint(&mesh, &deck);

    report run = simulate(&mesh, &deck, !app.json);
    if (job_rank() == 0) (app.json ? print_json : print_text)(app.space, &deck, &run);
    bool succeeded = job_rank() != 0 || judge(&deck, &run);
    if (files.png || files.vtk) save_fields(&mesh, &deck, files);
    heat_mesh_destroy(&mesh);
    job_stop();
    return app_finish(succeeded);
}
