// The code of docs/mpi.md. It runs on any number of ranks.
#include <ferry.h>
#include <ferry/mpi.h>

enum { ny = 6, nx = 5 };

static void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

// All ranks, as a grid of two dimensions that wraps round in both.
static MPI_Comm make_torus(int ranks) {
    int sides[2] = {0, 0};
    MPI_Comm grid;
    MPI_Dims_create(ranks, 2, sides);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sides, (int[]){1, 1}, 0, &grid);
    return grid;
}

int main(int argc, char **argv) {
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    check(ferry_mpi_init(MPI_COMM_WORLD, NULL));
    ferry_space space = ferry_default_space();

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm grid = make_torus(ranks);

    FERRY_VIEW(double, 2) u;
    check(FERRY_VIEW_CREATE(&u, space, "u", FERRY_BOUNDS(-1, ny + 1), FERRY_BOUNDS(-1, nx + 1)));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, 0, ny), FERRY_RANGE(i, 0, nx)) {
        FERRY_AT(u, j, i) = rank + 1;
    }

    ferry_mpi_halo halo;
    check(FERRY_MPI_HALO_CREATE(&halo, grid, u, 1));
    check(FERRY_MPI_HALO_EXCHANGE(halo, u));

    ferry_exact_sum heat;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(j, 0, ny), FERRY_RANGE(i, 0, nx),
                          FERRY_EXACT_SUM(heat)) {
        FERRY_EXACT_ADD(heat, FERRY_AT(u, j - 1, i + 1));
    }
    check(FERRY_MPI_ALL_REDUCE(grid, FERRY_EXACT_SUM(heat)));
    const double total = ferry_exact_sum_round(&heat);

    check(ferry_mpi_halo_destroy(&halo));
    check(FERRY_VIEW_DESTROY(&u));
    check(ferry_finalize());
    MPI_Comm_free(&grid);
    MPI_Finalize();

    // On a torus, a shifted sum still meets every cell once, if the ghosts are right.
    const double expected = 0.5 * ny * nx * ranks * (ranks + 1);
    if (rank == 0) printf("the heat is %g, and should be %g\n", total, expected);
    return total != expected;
}
