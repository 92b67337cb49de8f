"""Array types shared across the engine."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


def single(values: ArrayLike) -> Floats:
    """In single precision, which is twice as quick where memory is the limit."""
    return np.asarray(values, np.float32)
