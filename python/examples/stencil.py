"""Diffuses heat in a cube with a 7-point stencil, and checks the decay of a sine mode."""

import math

import numpy as np
from common import best_seconds, parse_options, report, upload

import ferry

RATE = 0.1


@ferry.kernel
def diffuse(i, j, k, new, old):
    around = old[i - 1, j, k] + old[i + 1, j, k] + old[i, j - 1, k] + old[i, j + 1, k]
    around += old[i, j, k - 1] + old[i, j, k + 1]
    new[i, j, k] = old[i, j, k] + RATE * (around - 6 * old[i, j, k])


def main() -> None:
    options = parse_options(__doc__, 256, "inner points along each edge")
    n, space = options.size, options.space
    wave = np.sin(np.linspace(0, math.pi, n + 2))
    mode = np.einsum("i,j,k", wave, wave, wave)
    grids = [upload(mode, space), upload(mode, space)]

    def step() -> None:
        grids.reverse()
        ferry.parallel_for((range(1, n + 1),) * 3, diffuse, *grids, space=space)

    seconds = best_seconds(step, options.repeats)
    decay = (1 - 6 * RATE * (1 - math.cos(math.pi / (n + 1)))) ** (options.repeats + 1)
    error = float(np.abs(grids[0].to_numpy() - decay * mode).max())
    report(options, {"GB/s": 16e-9 * n**3 / seconds, "error": error}, error < 1e-12)


if __name__ == "__main__":
    main()
