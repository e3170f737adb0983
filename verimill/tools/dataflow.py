"""Traces, without running a program, which of its expressions one input variable can influence."""

import ast
from collections import defaultdict
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
# These change a value's form and compute nothing.
_CONVERSIONS = {"abs", "approx", "casefold", "Decimal", "fabs", "float", "int", "lower", "round", "str"}
_CONVERSIONS |= {"strip", "upper"}

Variable = tuple[ast.AST, str]
"""A name together with the function or module that owns it."""


class Flow:
    """The influence of the global `source` on `tree`. The order of statements is ignored."""

    def __init__(self, tree: ast.Module, source: str) -> None:
        self._tree = tree
        self._source = (tree, source)
        self._parent = _parents(tree)
        self.nodes = nodes = list(self._parent)
        self._functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        self._bindings: dict[Variable, list[ast.AST]] = defaultdict(list)
        self._outer = {(self._scope(n), name) for n in nodes if isinstance(n, ast.Global) for name in n.names}
        for node in nodes:
            if name := _bound_name(node):
                scope = self._scope(node)
                self._bindings[tree if (scope, name) in self._outer else scope, name].append(node)
        self.overwritten = self._source in self._bindings

        feeds: dict[Variable, set[Variable]] = defaultdict(set)
        for node in nodes:
            for targets, origins in self._transfers(node):
                for origin in origins:
                    feeds[origin] |= targets
        self._reached: set[Variable] = set()
        pending: list[Variable] = [self._source]
        while pending:
            self._reached.add(variable := pending.pop())
            pending.extend(feeds.pop(variable, set()) - self._reached)

    def reaches(self, node: ast.AST) -> bool:
        """Whether the source can change this expression, or decide that it runs."""
        return not self._reached.isdisjoint(self._variables(node) | self._guards(node))

    def at_top_level(self, node: ast.AST) -> bool:
        return not any(isinstance(o, ast.FunctionDef | ast.AsyncFunctionDef) for o in self._ancestors(node))

    def catchable(self, node: ast.AST) -> bool:
        return any(isinstance(outer, ast.Try) and outer.handlers for outer in self._ancestors(node))

    def restates(self, test: ast.expr) -> bool:
        """Whether `test` says only that the source equals a literal, exactly or within a tolerance."""
        if self._guards(test):
            return False
        match test:
            case ast.Compare(left, [ast.Eq() | ast.Is() | ast.In()], [right]):
                pair = [left, right]
            case ast.Compare(ast.Call(args=[ast.BinOp(left, ast.Sub(), right)]), [ast.Lt() | ast.LtE()]):
                pair = [left, right]
            case ast.Call(args=[left, right]) if _called(test) == "isclose":
                pair = [left, right]
            case _:
                return False
        return {self._plain(side, set()) for side in pair} == {"source", "literal"}

    def _plain(self, node: ast.AST, seen: set[Variable]) -> str | None:
        """`source` or `literal` where the expression is no more than that, under other names or types."""
        match node:
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
                return "literal"
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return "literal" if all(self._plain(item, seen) == "literal" for item in items) else None
            case ast.Call(args=[inner, *_]) | ast.Call(ast.Attribute(inner)) if _called(node) in _CONVERSIONS:
                return self._plain(inner, seen)
            case ast.Name() if (variable := self._variable(node)) not in seen:
                if variable == self._source:
                    return "source"
                match [self._parent[binding] for binding in self._bindings.get(variable, [])]:
                    case [ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value) as binding]:
                        return None if self._guards(binding) else self._plain(value, seen | {variable})
        return None

    def _transfers(self, node: ast.AST) -> Iterator[tuple[set[Variable], set[Variable]]]:
        """Pairs of the variables that `node` may set, and those that it sets them from."""
        targets: list[ast.AST]
        match node:
            case ast.Assign(value=value):
                targets = [*node.targets]
                if isinstance(value, ast.Tuple) and isinstance(targets[0], ast.Tuple):
                    for target, part in zip(targets[0].elts, value.elts, strict=False):
                        yield self._variables(target), self._variables(part) | self._guards(node)
                    return
            case (
                ast.AugAssign(target=target, value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.NamedExpr(target, value)
                | ast.For(target, value)
                | ast.comprehension(target, value)
            ):
                targets = [target]
            case ast.Expr(ast.Call(ast.Attribute(owner)) as value):
                targets = [owner]
            case ast.Call(ast.Name(name)) if name in self._functions:
                targets, value = [self._functions[name].args], node
            case ast.Return(ast.expr() as value) if isinstance(owner_ := self._scope(node), ast.FunctionDef):
                yield {(self._scope(owner_), owner_.name)}, self._variables(value) | self._guards(node)
                return
            case _:
                return
        yield set().union(*map(self._variables, targets)), self._variables(value) | self._guards(node)

    def _guards(self, node: ast.AST) -> set[Variable]:
        """The variables of the conditions and loops around `node`."""
        guards: set[Variable] = set()
        for outer in self._ancestors(node):
            match outer:
                case ast.If(test) | ast.While(test) | ast.For(iter=test) | ast.Match(test):
                    guards |= self._variables(test)
        return guards

    def _variables(self, node: ast.AST) -> set[Variable]:
        return {self._variable(name) for name in ast.walk(node) if isinstance(name, ast.Name | ast.arg)}

    def _variable(self, node: ast.Name | ast.arg) -> Variable:
        name = node.id if isinstance(node, ast.Name) else node.arg
        owners = (outer for outer in self._ancestors(node) if (outer, name) in self._bindings)
        return next(owners, self._tree), name

    def _scope(self, node: ast.AST) -> ast.AST:
        return next((outer for outer in self._ancestors(node) if isinstance(outer, _FUNCTIONS)), self._tree)

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parent:
            node = self._parent[node]
            yield node


def _parents(tree: ast.Module) -> dict[ast.AST, ast.AST]:
    """Breadth first, and without the markers of loading and storing, which are a third of all nodes."""
    parents: dict[ast.AST, ast.AST] = {}
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr_context):
                parents[child] = node
                nodes.append(child)
    return parents


def _called(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return None


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return name
        case ast.FunctionDef() | ast.ClassDef() | ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.alias():
            return node.asname or node.name
    return None
