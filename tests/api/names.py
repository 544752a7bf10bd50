#!/usr/bin/env python3
"""Checks that Ferry has the public names of names.txt, and no others.

usage: tests/api/names.py [--add]

--add puts the new names on the list. Nothing takes one off, because a name is kept for good.
"""

import re
import sys
from collections.abc import Iterator

from headers import HERE, INCLUDE, PUBLIC, ROOT, Node, children, declarations, macros

RECORD = HERE / "names.txt"

PRIVATE = re.compile(r"ferry_impl_|FERRY_IMPL_")
# The headers stand in for these, to take the calls that Clang generates.
OPENMP_RUNTIME = re.compile(r"__tgt_|__kmpc_")
KINDS = {"FunctionDecl": "function", "VarDecl": "variable", "TypedefDecl": "type"}

# Each of these takes other branches of the headers.
DEVICE = ["-fopenmp", "-nogpulib", "-nogpuinc", "--offload-device-only"]
PASSES = [
    ["-fopenmp", "-DFERRY_CHECKED"],
    ["-fopenmp", "-DFERRY_IMPL_EMULATED_PASS"],
    [*DEVICE, "--offload-arch=sm_90"],
    [*DEVICE, "--offload-arch=gfx90a"],
]

# Structs that users reach through a macro. Those of one type and rank stand for all.
BEHIND_MACROS = {"ferry_impl_view_int__1": "FERRY_VIEW", "ferry_impl_pair_int__1": "FERRY_PAIR"}

# What lies outside the headers: its kind, its files, and how they spell it.
SPELLINGS = [
    ("environment", "lib/**/*.c", r'(?:setting|getenv)\(\s*"(FERRY_\w+)"'),
    ("cmake-option", "cmake/Options.cmake", r"(?:option|set)\((FERRY_\w+)"),
    ("cmake-variable", "cmake/FerryConfig.cmake.in", r"(?m)^set\((Ferry_\w+)"),
    ("component", "lib/*/CMakeLists.txt", r"ferry_add_component\((\w+)"),
    ("pkg-config", "cmake/Install.cmake", r"ferry_add_pkg_config\(([a-z-]+) "),
    ("program", "apps/*/CMakeLists.txt", r"ferry_add_app\(([\w-]+)"),
]


def macro_names(flags: list[str]) -> Iterator[str]:
    """Each with the shape of its parameters, as in `macro FERRY_AT(_, ...)`."""
    for name, (parameters, _) in macros(flags).items():
        if not PRIVATE.match(name):
            yield f"macro {name}" + re.sub(r"\w+", "_", parameters).replace(",", ", ")


def public_structs(nodes: list[Node]) -> Iterator[tuple[str, Node]]:
    """Each struct that users can hold, under every public name that it has."""
    aliases = [(tag, f"struct {tag}") for tag in BEHIND_MACROS] + [
        (node["name"], node["type"].get("desugaredQualType", node["type"]["qualType"]))
        for node in nodes
        if node["kind"] == "TypedefDecl" and not PRIVATE.match(node["name"])
    ]
    for node in nodes:
        if node["kind"] == "RecordDecl":
            own = node.get("name") or node.get("typedef")
            for alias, meaning in aliases:
                if meaning.split()[-1] == own:
                    yield BEHIND_MACROS.get(alias, alias), node


def declared_names(flags: list[str]) -> Iterator[str]:
    nodes = declarations(flags)
    for node in nodes:
        name = node.get("name", "")
        if name and not PRIVATE.match(name) and not OPENMP_RUNTIME.match(name):
            yield f"{KINDS.get(node['kind'], 'tag')} {name}"
        for constant in children(node, "EnumConstantDecl"):
            if not PRIVATE.match(constant["name"]):
                yield f"enumerator {constant['name']}"
    for owner, node in public_structs(nodes):
        for member in children(node, "FieldDecl", "IndirectFieldDecl"):
            if not PRIVATE.match(member["name"]):
                yield f"member {owner}.{member['name']}"


def other_names() -> Iterator[str]:
    yield from (f"header {header.relative_to(INCLUDE)}" for header in PUBLIC)
    for kind, files, pattern in SPELLINGS:
        for path in ROOT.glob(files):
            yield from (f"{kind} {name}" for name in re.findall(pattern, path.read_text()))
    for path in ROOT.glob("apps/*/*.c"):
        text, program = path.read_text(), path.parent.name
        for syntax in re.findall(r'\{"(-[^"]+)",', text):
            yield from (f"flag {program} {flag}" for flag in re.findall(r"-[\w-]+", syntax))
        for field in re.findall(r'(?:app_json_\w+\(&?json,|\.json_field =) "(\w+)"', text):
            yield f"json {program} {field}"


def versions() -> set[str]:
    project = re.findall(r"Ferry VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    numbers = re.findall(r"FERRY_VERSION_\w+ (\d+)", (INCLUDE / "ferry/version.h").read_text())
    return {*project, ".".join(numbers)}


def main() -> None:
    if sys.argv[1:] not in ([], ["--add"]):
        sys.exit(__doc__)
    present = set(other_names())
    for flags in PASSES:
        present.update(macro_names(flags), declared_names(flags))
    listed = set(RECORD.read_text().splitlines())
    if sys.argv[1:]:
        for name in sorted(present - listed):
            print(f"added: {name}")
        listed |= present
        RECORD.write_text("".join(f"{name}\n" for name in sorted(listed)))

    complaints = [f"lost: {name}; a public name is kept for good" for name in listed - present]
    complaints += [
        f"new: {name}; give it the private prefix, or run `tests/api/names.py --add`"
        for name in present - listed
    ]
    if len(versions()) != 1:
        complaints.append("CMakeLists.txt and ferry/version.h give different versions")
    if complaints:
        sys.exit("\n".join(sorted(complaints)))


if __name__ == "__main__":
    main()
