"""`katydid doctor`: each link between Grasshopper and an answer, tried in turn."""

import time
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from causal_engine import KatydidError, __version__
from katydid_gh.address import HOST, log_file
from katydid_gh.client import Client, ClientError
from katydid_gh.declarations import PROTOCOL
from katydid_gh.launcher import NO_SERVER, recorded_command, start_server

from ..background import stop_background_server
from .installing import read_receipt

_COMPILED_LIBRARIES = ("numpy", "scipy", "manifold3d", "shapely", "rhino3dm", "PIL")
_INSTALL = "Double-click the installer again, or run `katydid install`."
_QUESTION = {"lever": [[[0], ["u_wall"]]], "before": [[[0], [0.3]]], "after": [[[0], [0.2]]]}


class Finding(NamedTuple):
    subject: str
    sound: bool
    sentence: str


def findings() -> Iterator[Finding]:
    checks = {"Engine": _engine, "Components": _components, "Start": _start, "Server": _server}
    for subject, check in (checks | {"EnergyPlus": _energyplus}).items():
        try:
            yield Finding(subject, True, check())
        except (KatydidError, ClientError) as error:
            yield Finding(subject, False, str(error))


def _engine() -> str:
    for library in _COMPILED_LIBRARIES:
        try:
            import_module(library)
        except ImportError as error:
            raise KatydidError(f"{library} does not load ({error}). Install Katydid again.") from None
    from causal_engine import Study

    Study.starter()
    return f"Katydid {__version__} loads its libraries and its starter."


def _energyplus() -> str:
    """To have none is no fault: only Verify and Simulate need it."""
    from causal_engine.building.energyplus.program import RELEASE, SimulationFailed, program_at, started

    try:
        program = program_at()
    except SimulationFailed as absence:
        return f"All but Verify and Simulate work without it. {absence}"
    doubt = f" Katydid writes its input for {RELEASE}, which other releases may refuse." * program.is_other_release
    return f"Verify and Simulate use {started(program)}.{doubt}"


def _components() -> str:
    receipt = read_receipt()
    if receipt is None or not receipt.version:
        raise KatydidError(f"They are not installed. {_INSTALL}")
    if receipt.version != __version__:
        raise KatydidError(f"They are from Katydid {receipt.version}, and this is {__version__}. {_INSTALL}")
    components = [Path(name) for name in receipt.files if name.endswith(".ghuser")]
    for path in components:
        if not receipt.owns(path):
            raise KatydidError(f"{path} {'has changed. Move it away' if path.exists() else 'is missing'}. {_INSTALL}")
    return f"{len(components)} are in {receipt.user_objects}, and the examples are in {receipt.examples}."


def _start() -> str:
    python = recorded_command()[0]
    if not Path(python).is_file():
        raise KatydidError(f"Components start the server with {python}, which is gone. {_INSTALL}")
    return f"Components start the server with {python}."


def _server() -> str:
    """Reach it as a component would. If that starts it, it is stopped again."""
    kept: dict = {}
    try:
        with closing(Client(timeout=15, kept=kept)) as client:
            return _answering(client, kept)
    except ClientError as error:
        if error.code != "timeout":
            raise
        raise KatydidError("It listens but does not answer. Run `katydid stop`, and try again.") from None
    finally:
        if kept.get("process"):
            stop_background_server()


def _answering(client: Client, kept: dict) -> str:
    while True:
        try:
            reply = client.solve("what_if", _QUESTION)
            break
        except ClientError as error:
            if error.code not in NO_SERVER:
                raise
        start_server(kept, client.last_address)
        time.sleep(0.1)
    health = client.request("GET", "/v1/health")
    if (health["version"], health.get("protocol")) != (__version__, PROTOCOL):
        raise KatydidError(f"It is version {health['version']}, and this is {__version__}. Stop it. {_INSTALL}")
    if reply["errors"]:
        raise KatydidError(f"It refused a simple question: {reply['errors'][0]} See {log_file()}.")
    return f"It answered a what-if at {HOST}:{kept['address'].port}."
