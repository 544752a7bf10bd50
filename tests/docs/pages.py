"""Checks the README and the pages of docs/ against the source.

usage: pages.py

- A block of C or Python is an excerpt of one program that the tests run. White space and comments
  are ignored, and a line `// ...` or `# ...` stands for code that is left out.
- A message in a column headed "Ferry says" or "Clang says" still exists. `...` stands for the parts
  that vary.
- Ferry's names still exist, and so do the files and headings that links lead to.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

PROGRAMS = {"c": "examples/**/*.[ch]", "python": "python/examples/*.py"}
# Its code uses private names, which the examples must not.
PRIVATE_PROGRAMS = {"architecture.md": "tests/docs/*.c"}
PRODUCT = ["include/**/*.h", "lib/**/*.[ch]", "patterns/*.[ch]", "cmake/*", "python/ferry/**/*.py"]
PRODUCT += ["plugin/**/*.cpp"]
TOOLS = ["CMakeLists.txt", "lib/*/CMakeLists.txt", "scripts/*", ".ci/run", "tests/docs/*.c"]
TOOLS += ["tests/*/CMakeLists.txt"]
MISTAKES = ["tests/compile_fail/*.c", "tests/mpi/mistakes.c"]

STRING = r'"(?:[^"\\\n]|\\.)*"'
CHARACTERS = r"'(?:[^'\\\n]|\\.)*'"
COMMENTS = {"c": r"//[^\n]*|/\*.*?\*/", "python": r"#[^\n]*"}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
GAP = re.compile(r"^ *(?://|#) \.\.\.$", re.MULTILINE)
NAME = re.compile(r"(?<![\w/])(?:-D)?((?:FERRY|ferry)_\w*[A-Za-z0-9])\b")
LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]*))?\)")

Complaint = tuple[int, str]  # An offset in the page, and what is wrong there.


def read_all(root: Path, patterns: Iterable[str]) -> list[str]:
    paths = [path for pattern in patterns for path in root.glob(pattern) if path.is_file()]
    return [path.read_text(encoding="utf-8") for path in paths]


def tokens(code: str, language: str) -> str:
    """The code without its comments, with each token between two line breaks."""
    pattern = rf"({STRING}|{CHARACTERS})|{COMMENTS[language]}|\\\n|(\w+|\S)"
    found = (literal or other for literal, other in re.findall(pattern, code, re.DOTALL))
    return "".join(f"\n{token}\n" for token in found if token)


def holds_in_order(text: str, pieces: Iterable[str]) -> bool:
    position = 0
    for piece in pieces:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True


def strings_of(source: str) -> list[str]:
    """The string literals of C source, with adjacent ones joined."""
    joined = re.sub(r'"\n\n"', "", tokens(source, "c"))
    return [text.replace('\\"', '"') for text in re.findall(rf"^{STRING}$", joined, re.MULTILINE)]


def without_blocks(page: str) -> str:
    """The page with its blocks blanked out, so that offsets stay the same."""
    return BLOCK.sub(lambda block: " " * len(block[0]), page)


def anchors(page: str) -> set[str]:
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def quotations(page: str, speaker: str) -> Iterator[tuple[int, str]]:
    """The code spans in the first column of each table that is headed "SPEAKER says"."""
    for table in re.finditer(rf"^\| {speaker} says \|.*\n(?:\|.*\n)+", page, re.MULTILINE):
        for cell in re.finditer(r"^\|([^|]*)", table[0], re.MULTILINE):
            for quotation in re.findall(r"`([^`]+)`", cell[1]):
                yield table.start() + cell.start(), quotation


@dataclass
class Checkout:
    root: Path

    def __post_init__(self) -> None:
        product = read_all(self.root, PRODUCT)
        expected = re.findall(r"// error: (.*)", "\n".join(read_all(self.root, MISTAKES)))
        self.names = set(NAME.findall("\n".join(product + read_all(self.root, TOOLS))))
        self.messages = {
            "Ferry": [text for source in product for text in strings_of(source)] + expected,
            "Clang": expected,
        }

    def lost_blocks(self, path: Path, page: str) -> Iterator[Complaint]:
        for block in BLOCK.finditer(page):
            language = block[1]
            if not language:
                yield block.start(), "name this block's language, or call it `text`"
            if language not in PROGRAMS:
                continue
            pattern = PRIVATE_PROGRAMS.get(path.name, PROGRAMS[language])
            pieces = [tokens(piece, language) for piece in GAP.split(block[2])]
            programs = (tokens(text, language) for text in read_all(self.root, [pattern]))
            if not any(holds_in_order(program, pieces) for program in programs):
                yield block.start(), f"this block is not an excerpt of any of {pattern}"

    def lost_messages(self, page: str) -> Iterator[Complaint]:
        for speaker, messages in self.messages.items():
            for offset, quotation in quotations(page, speaker):
                pieces = [piece.strip() for piece in quotation.split("...")]
                if not any(holds_in_order(message, pieces) for message in messages):
                    yield offset, f"nothing shows that {speaker} says `{quotation}`"

    def lost_names(self, page: str) -> Iterator[Complaint]:
        for name in NAME.finditer(page):
            if name[1] not in self.names:
                yield name.start(), f"there is no {name[1]}"

    def complaints(self, path: Path) -> Iterator[str]:
        page = path.read_text(encoding="utf-8")
        for offset, complaint in [
            *self.lost_blocks(path, page),
            *self.lost_messages(page),
            *self.lost_names(page),
            *lost_links(path, page),
        ]:
            line = page.count("\n", 0, offset) + 1
            yield f"{path.relative_to(self.root)}:{line}: {complaint}"


def lost_links(path: Path, page: str) -> Iterator[Complaint]:
    for link in LINK.finditer(without_blocks(page)):
        target = path.parent / link[1] if link[1] else path
        if not target.exists():
            yield link.start(), f"there is no file {link[1]}"
        elif link[2] and link[2] not in anchors(target.read_text(encoding="utf-8")):
            yield link.start(), f"{target.name} has no heading #{link[2]}"


def check(root: Path) -> list[str]:
    checkout = Checkout(root)
    pages = sorted(root.glob("docs/*.md"))
    readme = (root / "README.md").read_text(encoding="utf-8")
    unlisted = [page.name for page in pages if f"(docs/{page.name})" not in readme]
    return [f"README.md does not list docs/{name}" for name in unlisted] + [
        complaint
        for path in [root / "README.md", *root.glob("examples/*.md"), *pages]
        for complaint in checkout.complaints(path)
    ]


if __name__ == "__main__":
    sys.exit(__doc__ if sys.argv[1:] else "\n".join(check(ROOT)) or 0)
