"""Computes Lennard-Jones forces and energy in a periodic box, and checks them against NumPy."""

import numpy as np
from common import best_seconds, parse_options, report, upload

import ferry

CUTOFF = 2.5
DENSITY = 0.8442
MOST_NEIGHBOURS = 96


@ferry.kernel
def separation(x, i, j, box):
    dx, dy, dz = x[i, 0] - x[j, 0], x[i, 1] - x[j, 1], x[i, 2] - x[j, 2]
    return dx - box * round(dx / box), dy - box * round(dy / box), dz - box * round(dz / box)


@ferry.kernel
def find_neighbours(i, neighbours, counts, x, box):
    count = 0
    for j in range(len(x)):
        dx, dy, dz = separation(x, i, j, box)
        if j != i and dx**2 + dy**2 + dz**2 < CUTOFF**2:
            if count < len(neighbours):
                neighbours[count, i] = j
            count += 1
    counts[i] = count
    return count


@ferry.kernel
def forces(i, f, x, neighbours, counts, box):
    fx = fy = fz = energy = 0.0
    for k in range(counts[i]):
        dx, dy, dz = separation(x, i, neighbours[k, i], box)
        inverse2 = 1 / (dx**2 + dy**2 + dz**2)
        inverse6 = inverse2**3
        strength = 48 * inverse6 * (inverse6 - 0.5) * inverse2
        fx += strength * dx
        fy += strength * dy
        fz += strength * dz
        energy += 2 * inverse6 * (inverse6 - 1)
    f[i, 0], f[i, 1], f[i, 2] = fx, fy, fz
    return energy


def shaken_lattice(cells: int) -> tuple[np.ndarray, float]:
    """The positions of a face-centred cubic lattice, a little disturbed, and the box's edge."""
    spacing = (4 / DENSITY) ** (1 / 3)
    corners = np.indices((cells,) * 3).reshape(3, -1).T
    basis = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
    sites = (corners[:, None] + basis).reshape(-1, 3) * spacing
    return sites + np.random.default_rng(1).uniform(-0.05, 0.05, sites.shape), cells * spacing


def reference(x: np.ndarray, box: float) -> tuple[np.ndarray, float]:
    f, energy = np.empty_like(x), 0.0
    for i in range(len(x)):
        d = np.delete(x[i] - x, i, axis=0)
        d -= box * np.round(d / box)
        r = np.linalg.norm(d, axis=1)
        d, r = d[r < CUTOFF], r[r < CUTOFF]
        f[i] = (48 * r**-14 - 24 * r**-8) @ d
        energy += np.sum(2 * (r**-12 - r**-6))
    return f, energy


def main() -> None:
    options = parse_options(__doc__, 10, "lattice cells along each edge, of 4 atoms each")
    positions, box = shaken_lattice(options.size)
    n, space = len(positions), options.space
    x, f = upload(positions, space), ferry.View((n, 3), space=space)
    neighbours = ferry.View((MOST_NEIGHBOURS, n), np.int32, space=space)
    counts = ferry.View(n, np.int32, space=space)
    most = ferry.parallel_reduce(n, find_neighbours, neighbours, counts, x, box, reducer="max")
    if most > MOST_NEIGHBOURS:
        raise SystemExit(f"an atom has {most} neighbours; raise MOST_NEIGHBOURS")

    def compute() -> float:
        return ferry.parallel_reduce(n, forces, f, x, neighbours, counts, box)

    seconds, energy = best_seconds(compute, options.repeats), compute()
    expected_forces, expected_energy = reference(positions, box)
    is_correct = np.allclose(f.to_numpy(), expected_forces) and np.isclose(energy, expected_energy)
    report(options, {"energy per atom": energy / n, "atoms/us": 1e-6 * n / seconds}, is_correct)


if __name__ == "__main__":
    main()
