#!/usr/bin/env python3
"""Writes the files in data/ with NumPy, which the tests themselves do not need."""

from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]

DATA = Path(__file__).parent / "data"


def save(name: str, array: Any, version: tuple[int, int] | None = None) -> None:
    with (DATA / f"{name}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)


def main() -> None:
    table = np.arange(6).reshape(2, 3) - 2
    save("f8", table.astype("<f8"))
    save("i4_fortran", np.asfortranarray(table.astype("<i4")))
    save("i2_big_v2", table.astype(">i2"), (2, 0))
    save("f4_big_fortran_v3", np.asfortranarray(table.astype(">f4")), (3, 0))
    save("c8_big", np.array([1 + 2j, -3.5j], ">c8"))
    save("b1", np.array([True, False, True]))
    save("f2", np.array([1.5, -65504, 2**-24, np.inf, np.nan], "<f2"))
    save("scalar", np.array(7, "u1"))
    save("empty", np.zeros((0, 10**12), "<f8"))
    save("raw", np.frombuffer(b"abcdef", "V3"))
    save("structured", np.zeros(1, [("x", "<f8")]))


if __name__ == "__main__":
    main()
