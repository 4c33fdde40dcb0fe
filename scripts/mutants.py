"""Find the conditions in some source code, and wrap each so that `mutation_switch` can remove or invert it.

A condition is the test of an `if`, a `while`, a conditional expression or a comprehension; an operand of `and` or `or`;
a comparison, wherever it stands; an item of `all` or `any`; or what a function that is declared to return `bool`
returns. `a < b < c` counts as `a < b and b < c`. Assertions are left alone.

An operand is removed by giving it the value that leaves the rest to decide: true in `and`, and false in `or`. Any
other condition is removed in both ways, since only the code around it knows which of them skips the check.
"""

import ast
import copy
from dataclasses import dataclass
from itertools import pairwise

CHANGES = ("true", "false", "inverted")
"""These are in the order in which `mutation_switch` numbers them."""
EVERY_FUNCTION = "*"
_KERNEL_DECORATORS = {"kernel", "helper", "subroutine"}
_IMPORT = "from hashlife.mutation_switch import mutated as _mutated, mutated_in_kernel as _mutated_in_kernel"


@dataclass(frozen=True)
class Mutant:
    """A mutant is one change to one condition."""

    number: int
    path: str
    line: int
    function: str
    condition: str
    change: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.function}: `{self.condition}` -> {self.change}"


class Mutator:
    """This rewrites source files, and collects their mutants under numbers that run on from file to file."""

    def __init__(self) -> None:
        self.mutants: list[Mutant] = []
        self._conditions = 0

    def rewrite(self, path: str, source: str, wanted: list[str]) -> str:
        """Return the source with the conditions of the wanted functions, classes and `Class.method`s wrapped."""
        module = ast.parse(source)
        unused = set(wanted)
        for name, function in _functions_in(module):
            class_name = name.partition(".")[0]
            matches = set(wanted) & {EVERY_FUNCTION, name, class_name}
            # A primitive runs only while its callers are compiled, so no switch could change it afterwards.
            if matches and "primitive" not in _decorators_of(function):
                _Wrapper(self, path, name, function).visit(function)
                unused -= matches
        if unused:
            raise ValueError(f"{path} has no function {', '.join(sorted(unused))}")
        after_docstring = 1 if ast.get_docstring(module) else 0
        module.body[after_docstring:after_docstring] = ast.parse(_IMPORT).body
        return ast.unparse(module)

    def add_condition(self, path: str, line: int, function: str, condition: str, changes: tuple[str, ...]) -> int:
        """Note the mutants of one more condition, and return its number."""
        for change in changes:
            number = len(CHANGES) * self._conditions + CHANGES.index(change)
            self.mutants.append(Mutant(number, path, line, function, condition, change))
        self._conditions += 1
        return self._conditions - 1


class _Wrapper(ast.NodeTransformer):
    """This wraps the conditions of one function."""

    def __init__(self, mutator: Mutator, path: str, name: str, function: ast.FunctionDef) -> None:
        self._mutator = mutator
        self._path = path
        self._name = name
        is_kernel = bool(_decorators_of(function) & _KERNEL_DECORATORS)
        self._switch = "_mutated_in_kernel" if is_kernel else "_mutated"
        self._conditions = _conditions_by_position(function)

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Assert):
            return node
        if isinstance(node, ast.expr) and (node in self._conditions or isinstance(node, ast.BoolOp | ast.Compare)):
            return self._wrapped(node, CHANGES)
        return self.generic_visit(node)

    def _wrapped(self, node: ast.expr, changes: tuple[str, ...]) -> ast.expr:
        """Wrap a condition, and each condition inside it. `changes` are those to make if it has no operands."""
        if isinstance(node, ast.Constant):
            return node
        text = ast.unparse(node)
        node = _unchained(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and _has_operands(node.operand):
            node.operand = self._wrapped(node.operand, CHANGES)
            return node
        if isinstance(node, ast.BoolOp):
            is_and = isinstance(node.op, ast.And)
            removal = "true" if is_and else "false"
            node.values = [self._wrapped(operand, (removal, "inverted")) for operand in node.values]
            changes = ("false",) if is_and else ("true",)  # No operand's removal gives the whole this value.
        else:
            self.generic_visit(node)
        number = self._mutator.add_condition(self._path, node.lineno, self._name, text, changes)
        return ast.Call(ast.Name(self._switch), [ast.Constant(number), node], [])


def _functions_in(module: ast.Module) -> list[tuple[str, ast.FunctionDef]]:
    """Return the module's functions and methods, each with its name as `function` or `Class.method`."""
    functions = []
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef):
            functions.append((statement.name, statement))
        elif isinstance(statement, ast.ClassDef):
            methods = [member for member in statement.body if isinstance(member, ast.FunctionDef)]
            functions += [(f"{statement.name}.{method.name}", method) for method in methods]
    return functions


def _decorators_of(function: ast.FunctionDef) -> set[str]:
    return {ast.unparse(decorator) for decorator in function.decorator_list}


def _conditions_by_position(function: ast.FunctionDef) -> set[ast.expr]:
    """Return the expressions that are conditions because of where they stand, whatever they look like."""
    returns_bool = function.returns is not None and ast.unparse(function.returns) == "bool"
    conditions = set()
    for node in ast.walk(function):
        match node:
            case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
                conditions.add(test)
            case ast.comprehension(ifs=tests):
                conditions.update(tests)
            case ast.Call(func=ast.Name("all" | "any"), args=[ast.GeneratorExp(elt=item)]):
                conditions.add(item)
            case ast.Return(value=ast.expr() as value) if returns_bool:
                conditions.add(value)
    return conditions


def _has_operands(node: ast.expr) -> bool:
    return isinstance(_unchained(node), ast.BoolOp)


def _unchained(node: ast.expr) -> ast.expr:
    """Turn `a < b < c` into `a < b and b < c`, which works out `b` twice. Return any other expression as it is."""
    if not isinstance(node, ast.Compare) or len(node.ops) == 1:
        return node
    links: list[ast.expr] = []
    for operator, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        link = ast.Compare(copy.deepcopy(left), [operator], [copy.deepcopy(right)])
        links.append(ast.copy_location(link, node))
    return ast.copy_location(ast.BoolOp(ast.And(), links), node)
