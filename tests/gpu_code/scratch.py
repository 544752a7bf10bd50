"""Checks that no AMD kernel of a build uses scratch memory without owning any.

usage: scratch.py LLVM_BIN_DIR BUILD_DIR

That is the sign of a struct which Clang passed by value without copying it.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from images import amd_kernels, read_images

LLVM_BIN, BUILD = Path(sys.argv[1]), Path(sys.argv[2])
# Before gfx940, scratch is a buffer. Nothing else in an OpenMP kernel is.
SCRATCH_ACCESS = re.compile(r"\b(scratch|buffer)_(load|store)")
# Some atomics ask whether their address is private, and have a branch for that: it loads a number
# and stores it back at once.
PRIVATE_ATOMIC = re.compile(
    r"buffer_load_\w+ \S+, (\w+),(?:.*\n){1,8}?\s*buffer_store_\w+ \S+, \1,"
    r"|scratch_load_\w+ \S+, (\w+), (\w+)\b(?:.*\n){1,8}?\s*scratch_store_\w+ \2, \S+, \3\b"
)


def uses_scratch(instructions: str) -> bool:
    if "src_private_base" in instructions and "_atomic_" in instructions:
        instructions = PRIVATE_ATOMIC.sub("", instructions)
    return bool(SCRATCH_ACCESS.search(instructions))


def kernels_without_scratch(image: Path) -> Iterator[tuple[str, str]]:
    """Yields the name and the instructions of each."""
    names = [
        fields["name"]
        for fields in amd_kernels(LLVM_BIN, image)
        if fields["private_segment_fixed_size"] == "0" and fields["uses_dynamic_stack"] == "false"
    ]
    if not names:
        return
    command = [
        str(LLVM_BIN / "llvm-objdump"),
        f"--disassemble-symbols={','.join(names)}",
        str(image),
    ]
    parts = re.split(r"^\w+ <(\S+)>:$", subprocess.check_output(command, text=True), flags=re.M)
    code = dict(zip(parts[1::2], parts[2::2], strict=True))
    yield from ((name, code[name]) for name in names)


def main() -> None:
    files = [path for folder in ("bin", "lib", "test") for path in (BUILD / folder).rglob("*")]
    faults, count = [], 0
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "image")
        for path in sorted({path.resolve() for path in files if path.is_file()}):
            for arch, code in read_images(path):
                if not arch.startswith("gfx") or not code.startswith(b"\x7fELF"):
                    continue
                image.write_bytes(code)
                for name, instructions in kernels_without_scratch(image):
                    count += 1
                    if uses_scratch(instructions):
                        faults.append(f"{path.name}, {arch}: {name} uses scratch, and owns none")
    print(f"{count} kernels own no scratch")
    if faults or not count:
        sys.exit("\n".join(faults) or "the build has no AMD kernel")


if __name__ == "__main__":
    main()
