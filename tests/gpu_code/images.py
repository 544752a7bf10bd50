"""The GPU code inside a program or a library."""

import re
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

CONTAINER_MAGIC = b"\x10\xff\x10\xad"
CONTAINER_VERSION = b"\1\0\0\0"


def read_images(program: Path) -> Iterator[tuple[str, bytes]]:
    """Yields each image with its architecture, from the LLVM offload binaries in the file."""

    def string_at(offset: int) -> str:
        return container[offset : container.index(b"\0", offset)].decode()

    rest = program.read_bytes()
    while (start := rest.find(CONTAINER_MAGIC + CONTAINER_VERSION)) >= 0:
        size, entry = struct.unpack_from("<QQ", rest, start + 8)
        # The bytes may be a constant of some code that reads such files.
        if entry != 32 or not entry < size <= len(rest) - start:
            rest = rest[start + 1 :]
            continue
        container, rest = rest[start : start + size], rest[start + size :]
        table, pairs, image, image_size = struct.unpack_from("<QQQQ", container, entry + 8)
        offsets = struct.iter_unpack("<QQ", container[table : table + 16 * pairs])
        strings = {string_at(key): string_at(value) for key, value in offsets}
        if strings["triple"].startswith(("nvptx", "amdgcn")):
            yield strings["arch"], container[image : image + image_size]


def amd_kernels(llvm_bin: Path, image: Path) -> list[dict[str, str]]:
    """The fields of each kernel's metadata."""
    notes = subprocess.check_output([llvm_bin / "llvm-readelf", "--notes", image], text=True)
    kernels = re.split(r"^  - \.", notes, flags=re.MULTILINE)[1:]
    field = r"^    \.(\w+): +'?(\S+?)'?$"  # YAML quotes the names of C++'s lambdas.
    described = [dict(re.findall(field, text, re.M)) for text in kernels]
    return [fields for fields in described if "name" in fields]
