"""The checks that need no types: which syntax is allowed, and that names are set before use."""

import ast
from dataclasses import dataclass

from .source import Source

_STATEMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Pass, ast.Return)
_CONTROL = (ast.If, ast.For, ast.While, ast.Break, ast.Continue)
_OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call)
_OPERANDS = (ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Tuple, ast.GeneratorExp)
_ALLOWED = _STATEMENTS + _CONTROL + _OPERATIONS + _OPERANDS

_REFUSALS: dict[type, str] = {
    ast.List: "a kernel cannot make a list; pass an array",
    ast.ListComp: "a kernel cannot make a list; write a for loop",
    ast.Slice: "a kernel cannot slice; slice the array before the launch",
    ast.Lambda: "a kernel cannot define functions; define a helper with @ferry.kernel",
    ast.FunctionDef: "a kernel cannot define functions; define a helper with @ferry.kernel",
    ast.Raise: "a kernel cannot raise; reduce a flag, and raise after the launch",
    ast.Assert: "a kernel cannot assert; reduce a flag, and check it after the launch",
    ast.Global: "a kernel cannot set outer variables; return a value, or write to an array",
    ast.Nonlocal: "a kernel cannot set outer variables; return a value, or write to an array",
}

# The names that are certain to have a value at some point, or None if it cannot be reached.
_Known = frozenset[str] | None


@dataclass(frozen=True)
class Outline:
    variables: frozenset[str]  # Those that the body assigns, which may include parameters.
    counters: frozenset[str]  # The variables of for loops and generators.
    falls_off_end: bool


def check_subset(source: Source) -> Outline:
    """Raises KernelError at the first thing that is outside the subset."""
    signature = source.tree.args
    if signature.vararg or signature.kwarg or signature.kwonlyargs or signature.defaults:
        raise source.error(source.tree, "a kernel takes only plain parameters, without defaults")
    nodes = [node for statement in source.tree.body for node in ast.walk(statement)]
    for node in nodes:
        _check_syntax(source, node)

    targets = [node.target for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    counters = frozenset(target.id for target in targets if isinstance(target, ast.Name))
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    for name in stores:
        if name.id in counters and (name not in targets or name.id in source.parameters):
            raise source.error(name, f"'{name.id}' counts a loop, so nothing else may set it")
    variables = frozenset(name.id for name in stores) - counters
    end = _Flow(source, variables | counters).block(source.tree.body, frozenset(source.parameters))
    return Outline(variables, counters, end is not None)


def _check_syntax(source: Source, node: ast.AST) -> None:
    if isinstance(node, ast.stmt | ast.expr) and not isinstance(node, _ALLOWED):
        general = f"this syntax ({type(node).__name__}) is outside the subset for kernels"
        raise source.error(node, _REFUSALS.get(type(node), general))
    if isinstance(node, ast.For | ast.While) and node.orelse:
        raise source.error(node, "a loop in a kernel cannot have an else; use a flag")
    if isinstance(node, ast.For | ast.comprehension) and not isinstance(node.target, ast.Name):
        raise source.error(node.target, "a loop in a kernel counts with one variable")


def _meet(paths: list[_Known]) -> _Known:
    reached = [known for known in paths if known is not None]
    return frozenset.intersection(*reached) if reached else None


class _Flow:
    """Follows every path through a function, since C would read an unset variable silently."""

    def __init__(self, source: Source, own_names: frozenset[str]) -> None:
        self._source = source
        self._own_names = own_names
        self._breaks: list[list[_Known]] = []

    def block(self, statements: list[ast.stmt], known: _Known) -> _Known:
        for statement in statements:
            if known is None:
                raise self._source.error(statement, "this statement can never run; remove it")
            known = self._statement(statement, known)
        return known

    def _statement(self, node: ast.stmt, known: frozenset[str]) -> _Known:
        match node:
            case ast.If(test, body, orelse):
                self._use(test, known)
                return _meet([self.block(body, known), self.block(orelse, known)])
            case ast.For(target, iterable, body):
                self._use(iterable, known)
                self._loop(body, self._with_counter(target, known))
                return known
            case ast.While(test, body):
                self._use(test, known)
                at_breaks = self._loop(body, known)
                return at_breaks if isinstance(test, ast.Constant) and test.value else known
            case ast.Break():
                self._breaks[-1].append(known)
            case ast.AugAssign(ast.Name() as target):
                self._require(target, known)
        self._use(node, known)
        if isinstance(node, ast.Return | ast.Break | ast.Continue):
            return None
        return known | {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} - {
            n.target.id
            for n in ast.walk(node)
            if isinstance(n, ast.comprehension) and isinstance(n.target, ast.Name)
        }

    def _loop(self, body: list[ast.stmt], known: frozenset[str]) -> _Known:
        self._breaks.append([])
        self.block(body, known)
        return _meet(self._breaks.pop())

    def _with_counter(self, target: ast.expr, known: frozenset[str]) -> frozenset[str]:
        assert isinstance(target, ast.Name)
        if target.id in known:
            raise self._source.error(target, f"an outer loop already counts with '{target.id}'")
        return known | {target.id}

    def _use(self, node: ast.AST, known: frozenset[str]) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            self._require(node, known)
        elif isinstance(node, ast.GeneratorExp):
            for loop in node.generators:
                self._use(loop.iter, known)
                known = self._with_counter(loop.target, known)
        for child in ast.iter_child_nodes(node):
            self._use(child, known)

    def _require(self, name: ast.Name, known: frozenset[str]) -> None:
        if name.id in self._own_names and name.id not in known:
            raise self._source.error(
                name, f"'{name.id}' may have no value here; set it on every path to this line"
            )
