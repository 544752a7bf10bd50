#!/usr/bin/env python3
"""Checks what compiled programs share with libferry against layouts.txt.

usage: tests/api/layouts.py [--add | --break]

That is every exported function, every public type, every type or constant of the headers that lib/
mentions, and all that those reach.

  --add         records what is new. Programs that were compiled earlier keep working.
  --break       also records changes, under a new stamp, so that such programs are refused.
"""

import hashlib
import re
import sys
from collections.abc import Iterator

from headers import HERE, INCLUDE, ROOT, Node, children, declarations, macros

RECORD = HERE / "layouts.txt"
STAMP_HEADER = INCLUDE / "ferry/impl/stamp.h"
STAMP = re.compile(r"(?<=same_headers_)[0-9a-f]{8}")
PASSES = [["-fopenmp", "-DFERRY_CHECKED"], ["-fopenmp", "-DFERRY_IMPL_EMULATED_PASS"]]
WORD = re.compile(r"\w+")

# The lines that describe each name.
Descriptions = dict[str, set[str]]


def constants_under(node: Node) -> Iterator[str]:
    if node["kind"] == "ConstantExpr":
        yield node["value"]
    else:
        for child in node.get("inner", []):
            yield from constants_under(child) if "kind" in child else ()


def type_of(member: Node) -> str:
    spelling = member["type"]["qualType"]
    if spelling.startswith("typeof"):  # A view's type takes pages as written.
        spelling = member["type"].get("desugaredQualType", spelling)
    return re.sub(r" ?\(unnamed [^)]*\)", "", spelling)


def describe_members(record: Node) -> Iterator[str]:
    for child in record.get("inner", []):
        if child["kind"] == "RecordDecl" and child.get("completeDefinition"):
            yield f"{child['tagUsed']} {{ {'; '.join(describe_members(child))} }}"
        elif child["kind"] == "FieldDecl" and "name" in child:
            yield " ".join([f"{child['name']}:", type_of(child), *constants_under(child)])
        elif child["kind"].endswith("Attr"):
            yield " ".join([child["kind"], *constants_under(child)])


def describe_struct(name: str, record: Node) -> str:
    return f"{record['tagUsed']} {name} {{ {'; '.join(describe_members(record))} }}"


def describe_enum(name: str, enum: Node) -> Iterator[tuple[str, str]]:
    value = -1
    for constant in children(enum, "EnumConstantDecl"):
        value = int(next(constants_under(constant), value + 1))
        line = f"constant {constant['name']} {value}"
        yield from ((constant["name"], line), (name, line))


def describe(node: Node) -> Iterator[tuple[str, str]]:
    name = node.get("name") or node.get("typedef", "")
    if node["kind"] == "RecordDecl" and node.get("completeDefinition"):
        yield name, describe_struct(name, node)
    elif node["kind"] == "EnumDecl":
        yield from describe_enum(name, node)
    elif node["kind"] == "TypedefDecl" and node["type"]["qualType"].split()[-1] != name:
        yield name, f"type {name} {node['type']['qualType']}"
    elif node["kind"] == "FunctionDecl" and is_exported(node):
        yield name, f"function {name} {node['type']['qualType']}"


def is_exported(function: Node) -> bool:
    return any(child["kind"] == "VisibilityAttr" for child in function.get("inner", []))


def describe_headers() -> Descriptions:
    found: Descriptions = {}
    for flags in PASSES:
        for node in declarations(flags):
            for name, line in describe(node):
                found.setdefault(name, set()).add(line)
        for name, (parameters, body) in macros(flags).items():
            if not parameters and re.match(r"\(U?INT\d+_C\(", body):
                found[name] = {f"constant {name} {body}"}
    return found


def shared_lines(recorded: set[str]) -> set[str]:
    descriptions = describe_headers()
    texts = [path.read_text() for path in ROOT.glob("lib/**/*.[ch]")]
    texts += recorded
    texts += [name for name in descriptions if not name.lower().startswith("ferry_impl_")]
    texts += [line for lines in descriptions.values() for line in lines if line.startswith("func")]
    shared: set[str] = set()
    while texts:
        for word in WORD.findall(texts.pop()):
            lines = descriptions.pop(word, set())
            shared |= lines
            texts += lines
    return shared


def renew_stamp(record: str) -> None:
    header = STAMP_HEADER.read_text()
    stamp = hashlib.sha256((header + record).encode()).hexdigest()[:8]
    STAMP_HEADER.write_text(STAMP.sub(stamp, header))


def main() -> None:
    mode = " ".join(sys.argv[1:])
    if mode not in ("", "--add", "--break"):
        sys.exit(__doc__)
    recorded = set(RECORD.read_text().splitlines())
    present = shared_lines(recorded)
    differences = [f"- {line}" for line in sorted(recorded - present)]
    differences += [f"+ {line}" for line in sorted(present - recorded)]
    report = "\n".join(differences)

    if recorded - present and mode != "--break":
        sys.exit(
            f"{report}\nThis changes what compiled programs share with libferry. If that is meant, "
            "run `tests/api/layouts.py --break`; see docs/compatibility.md."
        )
    if differences and not mode:
        sys.exit(f"{report}\nRun `tests/api/layouts.py --add` to record these.")
    if mode in ("--add", "--break"):
        print(report)
        RECORD.write_text("".join(f"{line}\n" for line in sorted(present)))
    if mode == "--break":
        renew_stamp(RECORD.read_text())


if __name__ == "__main__":
    main()
