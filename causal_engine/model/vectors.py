"""Operations on wide values: joining, slicing, and products of matrices that are stored row after row."""

from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .ops import Arguments, column
from .slopes import Slopes
from .tape import Op, Slot


def _width(value: Any) -> int:
    return value.shape[-1] if value.ndim else 1


@lru_cache(1024)
def _layout(*shapes: tuple[int, ...]) -> tuple[tuple[int, ...], list[Any]]:
    stops = list(accumulate((shape[-1] if shape else 1 for shape in shapes), initial=0))
    rows = np.broadcast_shapes(*(shape[:-1] for shape in shapes))
    return (*rows, stops[-1]), [(..., slice(*ends)) for ends in pairwise(stops)]


def _joined(*pieces: Any) -> Any:
    shape, places = _layout(*[piece.shape for piece in pieces])
    whole = np.empty(shape, pieces[-1].dtype)
    for place, piece in zip(places, pieces, strict=True):
        whole[place] = piece
    return whole


@cache
def _piece(k: int) -> Any:
    def piece(adjoint: Any, *pieces: Any) -> Any:
        start = sum(map(_width, pieces[:k]))
        return adjoint[..., start : start + _width(pieces[k])]

    return piece


def _pull_join(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
    if not any(slopes.tape.steps[slot].wide for slot in arguments[: k + 1]):
        return slopes.tape.call(column(k), adjoint, wide=False)
    return slopes.tape.call(_piece(k), adjoint, *arguments[: k + 1], wide=slopes.tape.steps[arguments[k]].wide)


JOIN = Op(_joined, _pull_join, wide=True)


@cache
def part(start: int, stop: int) -> Op:
    def padded(adjoint: Any, like: Any) -> Any:
        whole = np.zeros((*adjoint.shape[:-1], like.shape[-1]), adjoint.dtype)
        whole[..., start:stop] = adjoint
        return whole

    def pull(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
        return slopes.tape.call(padded, adjoint, arguments[0], wide=True)

    return Op(lambda value: value[..., start:stop], pull, wide=stop - start > 1)


def _matrix(value: Any, rows: int, columns: int) -> Any:
    return value.reshape(*value.shape[:-1], rows, columns)


def _flat(matrix: Any) -> Any:
    return matrix.reshape(*matrix.shape[:-2], -1)


def _product(left: Any, right: Any) -> Any:
    """Where many rows share the right matrix, they make one large product, which is far quicker than many small."""
    if right.shape[-3] == 1 and left.ndim == right.ndim:
        stacked = left.reshape(*left.shape[:-3], -1, left.shape[-1]) @ right[..., 0, :, :]
        return stacked.reshape(*stacked.shape[:-2], *left.shape[-3:-1], -1)
    return left @ right


@cache
def product(inner: int) -> Op:
    """Of a matrix with `inner` columns and one with as many rows."""

    def value(left: Any, right: Any) -> Any:
        if right.ndim == 1:
            return (left.reshape(-1, inner) @ right.reshape(inner, -1)).reshape(*left.shape[:-1], -1)
        return _flat(_product(_matrix(left, -1, inner), _matrix(right, inner, -1)))

    def to_left(adjoint: Any, right: Any) -> Any:
        if right.ndim == 1:
            return (adjoint.reshape(-1, len(right) // inner) @ right.reshape(inner, -1).T).reshape(
                *adjoint.shape[:-1], -1
            )
        right = _matrix(right, inner, -1)
        return _flat(_product(_matrix(adjoint, -1, right.shape[-1]), right.mT))

    def to_right(adjoint: Any, left: Any, right: Any) -> Any:
        left = _matrix(left, -1, inner)
        adjoint = _matrix(adjoint, left.shape[-2], -1)
        if right.ndim == 1:  # weights that all the rows share
            return (left.reshape(-1, inner).T @ adjoint.reshape(-1, adjoint.shape[-1])).ravel()
        return _flat(left.mT * adjoint if left.shape[-2] == 1 else left.mT @ adjoint)

    def pull(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
        other = slopes.middle(arguments[1 - k])
        if k == 0:
            return slopes.tape.call(to_left, adjoint, other, wide=True)
        return slopes.tape.call(to_right, adjoint, other, arguments[1], wide=True)

    return Op(value, pull, wide=True)


@cache
def scaled_columns(count: int) -> Op:
    """Each of a matrix's `count` columns times one number of a vector."""

    def value(matrix: Any, factors: Any) -> Any:
        return _flat(_matrix(matrix, -1, count) * factors[..., None, :])

    def to_factors(adjoint: Any, matrix: Any) -> Any:
        return np.einsum("...ij,...ij->...j", _matrix(adjoint, -1, count), _matrix(matrix, -1, count))

    def pull(slopes: Slopes, adjoint: Slot, result: Slot, arguments: Arguments, k: int) -> Slot:
        return slopes.tape.call(to_factors if k else value, adjoint, slopes.middle(arguments[1 - k]), wide=True)

    return Op(value, pull, wide=True)
