"""The `run` toggle of components that start EnergyPlus."""

from weakref import WeakValueDictionary

from ..jobs import Job
from .component import Canvas
from .derived import require_trust

_started: WeakValueDictionary[str, Job] = WeakValueDictionary()


def is_switched_on(canvas: Canvas, run: bool | None, key: str) -> bool:
    """`key` stands for the other inputs. Switching off stops the work that they had started."""
    if run:
        require_trust(canvas)
        _started[key] = canvas.job
    elif canvas.trusted and (job := _started.pop(key, None)):
        job.cancelled = True
    return bool(run)
