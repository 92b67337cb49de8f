"""Studies on wires."""

from pathlib import Path
from typing import Any, NamedTuple

from causal_engine import BadInput, Study
from causal_engine.building.starter import named_climate, no_such_climate
from causal_engine.files import stamp

from ..shelf import STARTER
from .component import Canvas
from .tokens import is_token, packed, unpacked
from .units import ip_unit


class Chosen(NamedTuple):
    study: Study
    name: str = STARTER  # of a study that the server has open, or the path of a file
    weather: str | None = None
    ip: bool = False
    phase: str | None = None

    @property
    def token(self) -> str:
        # Hops keeps replies by request, so a refitted model must make a new one.
        choice = {"name": self.name, "weather": self.weather, "ip": self.ip, "phase": self.phase}
        return packed("study", choice | {"model": f"{self.study.version}.{self.study.revision}"})


def chosen(
    canvas: Canvas, name: str | None = None, weather: str | None = None, ip: bool = False, phase: str | None = None
) -> Chosen:
    name = name or STARTER
    is_file = bool(weather) and not named_climate(weather)
    if not canvas.trusted and (name != STARTER or is_file):
        raise BadInput(
            "study: without the server's token, only the starter answers, and only in a named climate. "
            "Enter the token as the API key in Hops's preferences.",
            "study",
        )
    if not canvas.library.shelf.serves(name) and (Path(name).suffix or len(Path(name).parts) > 1):
        name = located(canvas, name)
    if weather and is_file:
        if not Path(weather).suffix and not stamp(Path(canvas.folder or "", weather)):
            raise no_such_climate(weather)
        weather = located(canvas, weather, "weather")
    study = canvas.library.from_files(name, weather)
    for variable in study.variables.values() if ip else ():
        if variable.unit_unconfirmed and ip_unit(variable.unit) != variable.unit:
            raise BadInput(
                f"ip: only its header says that {variable.name} is in {variable.unit}, so it is not converted. "
                "Confirm the unit with a correction when you learn the study, or turn ip off.",
                "ip",
            )
    return Chosen(study.at_phase(phase) if phase else study, name, weather, ip, phase)


def study_of(canvas: Canvas, item: Any, field: str) -> Chosen:
    if isinstance(item, str) and not is_token(item):
        return chosen(canvas, path_of(item))
    content = unpacked(
        "study", item, field, "Study", name=str, weather=str | None, ip=bool, phase=str | None, model=str
    )
    return chosen(canvas, content["name"], content["weather"], content["ip"], content["phase"])


def path_of(text: str) -> str:
    """Windows's "Copy as path" adds quotes."""
    return text.strip().strip('"')


def located(canvas: Canvas, path: str, field: str = "study") -> str:
    if not (Path(path).is_absolute() or canvas.folder):
        raise BadInput(f"{field}: {path} is a relative path. Give the whole path, or save the definition first.", field)
    return str(Path(canvas.folder or "", path))
