"""A kernel's syntax tree, and the names that it takes from its surroundings."""

import ast
import builtins
import inspect
import linecache
from collections.abc import Callable
from types import FunctionType
from typing import NamedTuple

from .._errors import KernelError

MISSING = object()


class Binding(NamedTuple):
    """An outer name's value, as it was compiled in."""

    look_up: Callable[[], object]
    value: object


class Source:
    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.filename = function.__code__.co_filename
        self.tree = self._parse()
        self.parameters = [a.arg for a in (*self.tree.args.posonlyargs, *self.tree.args.args)]

    def _parse(self) -> ast.FunctionDef:
        try:
            lines, first = inspect.getsourcelines(self.function.__code__)
        except OSError:
            raise KernelError(
                f"the source of '{self.function.__name__}' cannot be found; define it in a file",
                (self.filename, self.function.__code__.co_firstlineno, 1, ""),
            ) from None
        # Unlike removing the indentation, a block around it keeps columns and continuation lines.
        if lines[0][0].isspace():
            block = ast.parse("if True:\n" + "".join(lines)).body[0]
            assert isinstance(block, ast.If)
            tree = ast.increment_lineno(block.body[0], first - 2)
        else:
            tree = ast.increment_lineno(ast.parse("".join(lines)).body[0], first - 1)
        if not isinstance(tree, ast.FunctionDef):
            raise self.error(tree, "a kernel must be a plain def")
        return tree

    def error(self, node: ast.AST, message: str) -> KernelError:
        line = getattr(node, "lineno", self.function.__code__.co_firstlineno)
        column = getattr(node, "col_offset", 0) + 1
        text = linecache.getline(self.filename, line)
        return KernelError(message, (self.filename, line, column, text))

    def look_up(self, name: str) -> object:
        """The value of a name that is not the function's own, or MISSING."""
        free = self.function.__code__.co_freevars
        if name in free and self.function.__closure__:
            try:
                return self.function.__closure__[free.index(name)].cell_contents
            except ValueError:
                return MISSING
        value = self.function.__globals__.get(name, MISSING)
        return getattr(builtins, name, MISSING) if value is MISSING else value
