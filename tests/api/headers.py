"""Reads Ferry's headers as Clang does."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDE = ROOT / "include"
PUBLIC = [INCLUDE / "ferry.h", *sorted(INCLUDE.glob("ferry/*.h"))]

LINE_MARKER = re.compile(r'# \d+ "([^"]+)"')
DEFINITION = re.compile(r"#(define|undef) (\w+)(\([^)]*\))? ?(.*)")

Node = dict[str, Any]


def run_clang(flags: list[str]) -> str:
    """What Clang prints for a file that includes every public header."""
    source = "".join(f"#include <{header.relative_to(INCLUDE)}>\n" for header in PUBLIC)
    # A GPU pass asks for the plug-in by this attribute's name. Reading headers needs none.
    flags = [*flags, "-Dferry_impl_plugin=unused"]
    command = ["clang-19", "-std=c11", f"-I{INCLUDE}", f"-I{HERE}/no_mpi", *flags, "-x", "c", "-"]
    return subprocess.check_output(command, input=source, text=True)


def is_ours(path: str) -> bool:
    return path.startswith(f"{INCLUDE}/") or path == "<stdin>"  # impl/connector.h takes that name.


def macros(flags: list[str]) -> dict[str, tuple[str, str]]:
    """The parameters and the body of each macro that the headers leave defined."""
    found: dict[str, tuple[str, str]] = {}
    path = ""
    for line in run_clang([*flags, "-E", "-dD"]).splitlines():
        if marker := LINE_MARKER.match(line):
            path = marker[1]
        elif is_ours(path) and (definition := DEFINITION.match(line)):
            verb, name, parameters, body = definition.groups("")
            found.pop(name, None)
            if verb == "define":
                found[name] = parameters, body
    return found


def _last_file(node: object, current: str) -> str:
    """Clang's dump names a file only where it differs from that of the location before."""
    if isinstance(node, dict):
        current = node.get("file", current)
        node = [value for key, value in node.items() if key != "includedFrom"]
    if isinstance(node, list):
        for child in node:
            current = _last_file(child, current)
    return current


def declarations(flags: list[str]) -> list[Node]:
    """The headers' file-scope declarations. An untagged struct or enum has a "typedef" entry."""
    dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json"]
    path = ""
    ours: list[Node] = []
    for node in json.loads(run_clang([*flags, *dump]))["inner"]:
        if is_ours(_last_file(node.get("loc"), path)) and not node.get("isImplicit"):
            ours.append(node)
        path = _last_file(node, path)

    by_id = {node["id"]: node for node in ours}
    for node in ours:
        if node["kind"] == "TypedefDecl" and (owned := node["inner"][0].get("ownedTagDecl")):
            by_id[owned["id"]]["typedef"] = node["name"]
    return ours


def children(node: Node, *kinds: str) -> list[Node]:
    """The named members of a struct, or the constants of an enum."""
    return [child for child in node.get("inner", []) if child["kind"] in kinds and "name" in child]
