"""Checks the GPU code inside a program, without a GPU.

usage: disassemble.py LLVM_BIN_DIR PROGRAM ir|native ARCH...

The program must hold exactly one image per architecture, in a form that libomptarget loads.
Its AMD kernels must neither spill, nor use scratch memory, nor call anything.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from images import amd_kernels, read_images

LLVM_BIN = Path(sys.argv[1])
MAIN_KERNELS = ("triad", "dot", "stencil", "scan", "pipeline")

BITCODE_MAGIC = b"BC\xc0\xde"
ELF_MAGIC = b"\x7fELF"
ELF_ABI_VERSION_BYTE = 8
NEWEST_LOADABLE_CUBIN_ABI = 7


def run_tool(tool: str, *arguments: str | Path) -> str:
    return subprocess.check_output([LLVM_BIN / tool, *arguments], text=True)


def is_llvm_19() -> bool:
    return "version 19." in run_tool("llvm-nm", "--version")


def amd_faults(image: Path) -> Iterator[str]:
    descriptions = amd_kernels(LLVM_BIN, image)
    for name in MAIN_KERNELS:
        matching = [fields for fields in descriptions if f"_{name}_l" in fields["name"]]
        if not matching:
            yield f"there is no kernel for {name}"
        for fields in matching:
            print(f"  {name}: {fields['vgpr_count']} VGPRs, {fields['sgpr_count']} SGPRs")
            for key in ("vgpr_spill_count", "sgpr_spill_count", "private_segment_fixed_size"):
                if fields[key] != "0":
                    yield f"{name} has {key} {fields[key]}"
            code = run_tool("llvm-objdump", f"--disassemble-symbols={fields['name']}", image)
            if "s_endpgm" not in code:
                yield f"{name} could not be disassembled"
            if re.search(r"\bs_(swappc|call)_b64\b", code):
                yield f"{name} calls a function"
    # Inlined pieces of the device runtime leave its state behind.
    for symbol in re.findall(r"\S*(?:__kmpc_|ompx5state)\S*", run_tool("llvm-nm", image)):
        yield f"the device runtime's {symbol} is linked in"


def image_faults(arch: str, image: bytes, as_ir: bool, folder: Path) -> Iterator[str]:
    if not image.startswith(BITCODE_MAGIC if as_ir else ELF_MAGIC):
        yield f"the image is not {'IR' if as_ir else 'native code'}"
    elif as_ir:
        return
    elif arch.startswith("gfx"):
        (folder / arch).write_bytes(image)
        yield from amd_faults(folder / arch)
    elif image[ELF_ABI_VERSION_BYTE] > NEWEST_LOADABLE_CUBIN_ABI and is_llvm_19():
        yield "the cubin comes from CUDA 13, which libomptarget 19 ignores"


def main() -> None:
    program, form, expected = sys.argv[2], sys.argv[3], sorted(sys.argv[4:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        images = list(read_images(Path(program)))
        found = sorted(arch for arch, _ in images)
        faults = [] if found == expected else [f"the program holds {found}, not {expected}"]
        for arch, image in images:
            print(f"{arch}: {len(image)} bytes")
            for fault in image_faults(arch, image, form == "ir", folder):
                faults.append(f"{arch}: {fault}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
