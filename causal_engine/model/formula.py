"""Exact mechanisms. A formula is parsed against a whitelist and never executed as Python."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from ..errors import BadInput, shown, suggestion
from . import ops, vectors
from .tape import Slot, Tape

MAX_LENGTH = 4000
MAX_DEPTH = 200
_NAME = re.compile(r"`((?:[^`]|``)+)`|(?<![\w.])([^\W\d]\w*)(?![\w]|\s*\()")


def _added(tape: Tape, *terms: Slot) -> Slot:
    return reduce(lambda a, b: tape.apply(ops.ADD, a, b), terms)


def _excess(tape: Tape, a: Slot, b: Slot) -> Slot:
    return tape.apply(ops.clip(0, math.inf), tape.apply(ops.SUBTRACT, a, b))


def _larger(tape: Tape, a: Slot, b: Slot) -> Slot:
    return tape.apply(ops.ADD, b, _excess(tape, a, b))


def _smaller(tape: Tape, a: Slot, b: Slot) -> Slot:
    return tape.apply(ops.SUBTRACT, a, _excess(tape, a, b))


def _raised(tape: Tape, base: Slot, exponent: Slot) -> Slot:
    if exponent in tape.constants:
        return tape.apply(ops.power(float(tape.constants[exponent])), base)
    return tape.apply(ops.EXP, tape.apply(ops.MULTIPLY, exponent, tape.apply(ops.LOG, base)))


def _applying(op: ops.Op) -> Callable[..., Slot]:
    return lambda tape, *arguments: tape.apply(op, *arguments)


def _sized(op: Callable[..., ops.Op], sizes: int) -> Callable[..., Slot]:
    """For an operation whose last arguments are whole numbers."""

    def record(tape: Tape, *arguments: Slot) -> Slot:
        return tape.apply(op(*(int(tape.constants[slot]) for slot in arguments[-sizes:])), *arguments[:-sizes])

    return record


#: Each function's number of arguments (None for any), and how it is recorded.
FUNCTIONS: dict[str, tuple[int | None, Any]] = {
    "abs": (1, _applying(ops.ABS)),
    "cos": (1, _applying(ops.COS)),
    "exp": (1, _applying(ops.EXP)),
    "log": (1, _applying(ops.LOG)),
    "max": (2, _larger),
    "mean": (None, lambda tape, *terms: ops.divide(tape, _added(tape, *terms), tape.constant(len(terms)))),
    "min": (2, _smaller),
    "sin": (1, _applying(ops.SIN)),
    "soft_positive": (2, _applying(ops.SOFT_POSITIVE)),
    "sqrt": (1, _applying(ops.SQRT)),
    "sum_over": (1, lambda tape, profile: tape.apply(ops.SUM, profile) if tape.steps[profile].wide else profile),
}
#: For profiles, which only a model that ships with Katydid has.
_VECTOR_FUNCTIONS: dict[str, tuple[int | None, Any]] = {
    "join": (None, _applying(vectors.JOIN)),
    "part": (3, _sized(vectors.part, 2)),
    "positive": (1, _applying(ops.POSITIVE)),
    "product": (3, _sized(vectors.product, 1)),
    "scaled_columns": (3, _sized(vectors.scaled_columns, 1)),
}
_OPERATORS: dict[type, Callable[..., Slot]] = {
    ast.Add: _applying(ops.ADD),
    ast.Sub: _applying(ops.SUBTRACT),
    ast.Mult: _applying(ops.MULTIPLY),
    ast.Div: ops.divide,
    ast.Pow: _raised,
    ast.USub: _applying(ops.NEGATE),
    ast.UAdd: lambda tape, value: value,
}


def quoted(name: str) -> str:
    """A variable's name as a formula spells it."""
    return "`" + name.replace("`", "``") + "`"


class Formula:
    """Arithmetic over variables, such as ``floors * `Ground Floor Area` ``. Backticks enclose any other name."""

    functions = FUNCTIONS

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or len(text) > MAX_LENGTH:
            raise BadInput(
                f"formulas: {shown(text)} is not text of at most {MAX_LENGTH} characters. Shorten it.", "formulas"
            )
        self.text = text
        self._names: dict[str, str] = {}  # by the identifier that stands for each in the parsed text
        source = _NAME.sub(self._stand_in, text)
        try:
            self._tree = ast.parse(" ".join(source.split()), mode="eval").body
        except SyntaxError, ValueError, RecursionError, MemoryError:
            raise self._bad("is not arithmetic. Put names with spaces or signs in `backticks`.") from None
        self.parents = tuple(self._names.values())
        tape = Tape()
        self.record(tape, {name: tape.input(name) for name in self.parents})  # refuses what is not on the whitelist

    def record(self, tape: Tape, parents: Mapping[str, Slot]) -> Slot:
        def visit(node: ast.expr, depth: int) -> Slot:
            if depth > MAX_DEPTH:
                raise self._bad(f"is nested more than {MAX_DEPTH} deep. Split it into several variables.")
            match node:
                case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                    return tape.constant(number)
                case ast.Name(id=name) if name in self._names:
                    return parents[self._names[name]]
                case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                    return _OPERATORS[type(sign)](tape, visit(operand, depth + 1))
                case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                    return _OPERATORS[type(sign)](tape, visit(left, depth + 1), visit(right, depth + 1))
                case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                    if name not in self.functions:
                        raise self._bad(f"calls {shown(name)}, which is not a function. {suggestion(name, FUNCTIONS)}")
                    count, record = self.functions[name]
                    if len(arguments) != (count or len(arguments) or 1):
                        raise self._bad(f"gives {name} {len(arguments)} arguments. Give it {count or 'at least one'}.")
                    return record(tape, *(visit(argument, depth + 1) for argument in arguments))
            raise self._bad(f"may hold only numbers, names, + - * / ** and {', '.join(FUNCTIONS)}. Remove the rest.")

        return visit(self._tree, 0)

    def evaluate(self, parents: Mapping[str, Any]) -> Any:
        """The values for columns of parents."""
        tape = Tape()
        return tape.program([self.record(tape, {name: tape.input(name) for name in self.parents})]).run(parents)[0]

    def renamed(self, names: Mapping[str, str]) -> str:
        """The text with another name for each parent."""
        return _NAME.sub(lambda match: quoted(names[match[2] or match[1].replace("``", "`")]), self.text)

    def _stand_in(self, match: re.Match[str]) -> str:
        name = match[2] or match[1].replace("``", "`")
        identifier = next((key for key, known in self._names.items() if known == name), f"_{len(self._names)}")
        self._names[identifier] = name
        return f" {identifier} "

    def _bad(self, fault: str) -> BadInput:
        return BadInput(f"formulas: {shown(self.text)} {fault}", "formulas")


class VectorFormula(Formula):
    """One that may also join, slice and multiply profiles. A user's text never becomes one."""

    functions = FUNCTIONS | _VECTOR_FUNCTIONS
