"""The operations that mechanisms are made of, each with its exact chord (see `slopes.py`)."""

import operator
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from .slopes import Slopes, ones, summed
from .tape import Op, Slot, Tape

_TINY = 1e-100  # keeps a chord over no distance equal to the derivative
Arguments = tuple[Slot, ...]


def _unchanged(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return adjoint


def _difference(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return slopes.tape.call(operator.neg, adjoint) if k == len(arguments) - 1 else adjoint


def _product(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return slopes.times(adjoint, slopes.middle(arguments[1 - k]))


def _by_ends(function: Callable[..., Any], chord: Callable[[Any, Any], Any]) -> Op:
    """A function of one argument whose chord follows from its values at a step's two ends."""

    def pull(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
        return slopes.times(adjoint, slopes.tape.call(chord, slopes.first(result), slopes.last(result)))

    return Op(function, pull)


def _by_quotient(function: Callable[[Any], Any], derivative: Callable[[Any], Any]) -> Op:
    """Any function of one argument, smooth or not."""

    def chord(rise: Any, run: Any, at: Any) -> Any:
        # Over a very short run the quotient is rounding noise, unless the function jumps there.
        return np.where(np.abs(run) > 1e-9 * np.abs(at), rise / run, derivative(at))

    def pull(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
        (x,) = arguments
        return slopes.times(adjoint, slopes.tape.call(chord, slopes.across(result), slopes.across(x), slopes.middle(x)))

    return Op(function, pull)


def _exp_chord(start: Any, run: Any) -> Any:
    run = np.minimum(run, 500) + _TINY
    return start * (np.expm1(run) / run)


def _log_chord(start: Any, run: Any) -> Any:
    run = run + _TINY
    return np.log1p(run / start) / run


def _pull_exp(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return slopes.times(adjoint, slopes.tape.call(_exp_chord, slopes.first(result), slopes.across(arguments[0])))


def _pull_log(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    (x,) = arguments
    return slopes.times(adjoint, slopes.tape.call(_log_chord, slopes.first(x), slopes.across(x)))


def _soft_positive(x: Any, width: Any) -> Any:
    return (x + np.sqrt(x * x + width * width)) * 0.5


def _soft_positive_chord(x: Any, result: Any) -> Any:
    return result / (result + result - x + _TINY)


def _soft_width_chord(x: Any, width: Any, result: Any) -> Any:
    return 0.5 * width / (result + result - x + _TINY)


def _pull_soft_positive(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    x, width, mean = map(slopes.middle, (*arguments, result))
    call = slopes.tape.call
    return slopes.times(adjoint, call(_soft_width_chord, x, width, mean) if k else call(_soft_positive_chord, x, mean))


def _positive_chord(result: Any, size: Any) -> Any:
    return result / (size + 1e-30)


def _pull_positive(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    call = slopes.tape.call
    size = slopes.middle(call(np.abs, arguments[0]))
    return slopes.times(adjoint, call(_positive_chord, slopes.middle(result), size))


def _widened(adjoint: Any, like: Any) -> Any:
    return adjoint * ones(like.shape[-1])[:, 0]


def _pull_sum(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return slopes.tape.call(_widened, adjoint, arguments[0], wide=True)


def stacked(*columns: Any) -> Any:
    """Narrow values side by side, as one wide value."""
    shape = np.broadcast(*{values.shape: values for values in columns}.values()).shape
    table = np.empty((len(columns), *shape[:-1], 1))
    for index, values in enumerate(columns):
        table[index] = values
    return table.transpose(*range(1, table.ndim - 1), -1, 0)[..., 0, :]


@cache
def column(k: int) -> Callable[[Any], Any]:
    return operator.itemgetter((..., slice(k, k + 1)))


def _pull_stack(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    return slopes.tape.call(column(k), adjoint, wide=False)


ADD = Op(operator.add, _unchanged)
SUBTRACT = Op(operator.sub, _difference)
NEGATE = Op(operator.neg, _difference)
MULTIPLY = Op(operator.mul, _product)
RECIPROCAL = _by_ends(lambda x: 1 / x, lambda first, last: -first * last)
SQRT = _by_ends(np.sqrt, lambda first, last: 1 / (first + last + _TINY))
EXP = Op(np.exp, _pull_exp)
LOG = Op(np.log, _pull_log)
SIN = _by_quotient(np.sin, np.cos)
COS = _by_quotient(np.cos, lambda x: -np.sin(x))
ABS = _by_quotient(np.abs, np.sign)
#: max(x, 0), with the corner rounded over a width: (x + √(x² + width²)) / 2.
SOFT_POSITIVE = Op(_soft_positive, _pull_soft_positive)
#: max(x, 0). Over a step, its chord is its own mean over the mean of |x|.
POSITIVE = Op(lambda x: np.maximum(x, 0), _pull_positive)
#: Where a step does not cross a whole number, the slope is the one that rounding has on average.
FLOOR = _by_quotient(np.floor, np.ones_like)
SUM = Op(summed, _pull_sum, wide=False)
STACK = Op(stacked, _pull_stack, wide=True)


def alias(tape: Tape, slot: Slot) -> Slot:
    """The same value in a slot of its own, where paths can be stopped and counted."""
    return tape.apply(Op(None, _unchanged), slot)


def total(tape: Tape, terms: Iterable[Slot]) -> Slot:
    return reduce(partial(tape.apply, ADD), terms)


def divide(tape: Tape, numerator: Slot, denominator: Slot) -> Slot:
    return tape.apply(MULTIPLY, numerator, tape.apply(RECIPROCAL, denominator))


@cache
def power(exponent: float) -> Op:
    return _by_quotient(lambda x: x**exponent, lambda x: exponent * x ** (exponent - 1))


@cache
def clip(least: float, most: float) -> Op:
    return _by_quotient(lambda x: np.minimum(np.maximum(x, least), most), lambda x: (x >= least) & (x <= most))


@cache
def indicator(level: int) -> Op:
    return _by_quotient(lambda x: (x == level) * 1.0, np.zeros_like)


PROBABILITY = clip(1e-6, 1 - 1e-6)
