"""DoWhy, which only second opinions and refuters need. It is an extra, since pip refuses it on this Python."""

import logging
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..errors import KatydidError


class NoDoWhy(KatydidError):
    code = "not_installed"

    def __init__(self) -> None:
        command = f'"{sys.executable}" -m pip install --ignore-requires-python "dowhy>=0.14"'
        super().__init__(f"This needs DoWhy, which is not installed. Install it with: {command}")


@contextmanager
def dowhy_contained() -> Iterator[None]:
    """DoWhy logs advice for statisticians, and draws from the global generators, which it also reseeds."""
    logger, states = logging.getLogger("dowhy"), (random.getstate(), np.random.get_state())
    level = logger.level
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                from dowhy.causal_identifier import auto_identifier  # noqa: F401
            except ImportError:
                raise NoDoWhy from None
            warnings.simplefilter("ignore")  # again, as importing statsmodels turns its own back on
            logger.setLevel(logging.ERROR)
            np.random.seed(0)
            yield
    finally:
        logger.setLevel(level)
        random.setstate(states[0])
        np.random.set_state(states[1])
