"""A client of the Katydid server, for Grasshopper and for scripts."""

import base64
import hashlib
import http.client
import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Optional, Union
from urllib.parse import quote

from .address import CONNECT_SECONDS, HOST, Address, find_address
from .declarations import PROTOCOL

MAX_BODY_BYTES = 64_000_000
_START = "Start it: run `katydid serve` in a terminal."
_UPDATE = "Install the newest Katydid, and restart the server if you started it yourself."
_POLL_SECONDS = 0.02
_AGAIN_SECONDS = 0.25

#: A component's request: its name, its body, and the recipes of the tokens in it. Plain data, as scripts share it.
Recipe = tuple[str, bytes, tuple]


class ClientError(Exception):
    """A refusal or a failure, as one sentence for the user. `code` and `field` are the server's."""

    def __init__(self, message: str, code: str = "", field: Optional[str] = None) -> None:
        super().__init__(message)
        self.code, self.field = code, field


class Upload:
    """A massing, a weather file or a table. It is sent once, and from then on named by its hash."""

    def __init__(self, route: str, content: bytes) -> None:
        self.route, self.content = route, content
        self.id = hashlib.sha256(content).hexdigest()

    @classmethod
    def massing(cls, meshes: list, context: Optional[list] = None, **options: Any) -> "Upload":
        """From (vertices, faces) pairs, as is the context. The options are unit, north, floor_height and so on."""
        return cls("/v1/massings", _encoded({"meshes": _meshes(meshes), "context": _meshes(context), **options}))

    @classmethod
    def rhino_file(cls, path: Union[str, Path], context: Union[str, list, None] = None, **options: Any) -> "Upload":
        """From a .3dm. The options are those of `massing`, and layer. The context may name layers too."""
        with _reading(path):
            content = base64.b64encode(Path(path).read_bytes()).decode("ascii")
        return cls("/v1/massings", _encoded({"file": content, "context": _meshes(context), **options}))

    @classmethod
    def weather(cls, path: Union[str, Path]) -> "Upload":
        """From an EPW, which is read again only when it changes."""
        with _reading(path):
            return _weather(Path(path).absolute(), Path(path).stat().st_mtime_ns)

    @classmethod
    def table(cls, path: Union[str, Path]) -> "Upload":
        """From a CSV, TSV or xlsx file."""
        with _reading(path):
            return cls("/v1/tables", Path(path).read_bytes())


class Client:
    """Keeps one connection open. Without an address it finds the running server, also after a restart.

    Clients that are given the same `kept` dictionary share their connection.
    """

    def __init__(self, address: Optional[Address] = None, timeout: float = 30.0, kept: Optional[dict] = None) -> None:
        self._address, self._timeout = address, timeout
        self._kept = {} if kept is None else kept
        self._jobs: dict[bytes, str] = {}

    @property
    def last_address(self) -> Optional[Address]:
        """Where it last looked for the server."""
        return self._kept.get("address")

    def solve(
        self,
        name: str,
        inputs: dict,
        metres_per_unit: float = 1.0,
        folder: Optional[str] = None,
        memory: Optional[str] = None,
        wait: bool = True,
    ) -> dict:
        """One solution of a component. `inputs` and the reply's outputs are {port: [[path, items], ...]}.

        A token that is passed on as the reply gave it survives a restart of the server. Without `wait`, slow work
        replies {"job", "caption"}: ask the same again to follow it, or something else to drop it. A solution that
        says "again" holds until work behind it ends.
        """
        sent, sources = _plain_inputs(inputs)
        body = {"protocol": PROTOCOL, "metres_per_unit": metres_per_unit, "folder": folder, "memory": memory}
        recipe = (name, _compact({**body, "inputs": sent}), sources)
        reply = self._advance(recipe)
        while wait and ("job" in reply or reply.get("again")):
            time.sleep(_POLL_SECONDS if "job" in reply else _AGAIN_SECONDS)
            reply = self._advance(recipe)
        for branches in reply.get("outputs", {}).values():
            for _, items in branches:
                for item in filter(_is_token, items):
                    item["recipe"] = recipe
        return reply

    def whatif(self, change: dict, study: str = "starter", **question: Any) -> dict:
        """The answer as JSON. The question may have given, hold, outcomes, and a massing and weather `Upload`."""
        return self.ask(study, "whatif", change=change, **question)

    def ask(self, study: str, operation: str, **question: Any) -> dict:
        """Any operation on a study. If it becomes a job, this waits for the result."""
        uploads: list[Upload] = []
        body = _encoded(_with_ids(question, uploads))
        route = f"/v1/studies/{quote(study, safe='')}/{operation}"
        while True:
            try:
                return self.finished(self.request("POST", route, body))
            except ClientError as error:
                named = [upload for upload in uploads if upload.route.startswith(f"/v1/{error.field}")]
                missing = {upload.id: upload for upload in named or uploads}  # a field need not be named as its route
                if error.code != "not_uploaded" or not missing:
                    raise
                uploads = [upload for upload in uploads if upload.id not in missing]
                for upload in missing.values():
                    self.send(upload)

    def finished(self, reply: dict) -> dict:
        """The reply, or the result of the job that it names."""
        while "job" in reply:
            time.sleep(_POLL_SECONDS)
            reply = self.request("GET", f"/v1/jobs/{quote(reply['job'], safe='')}")
        return reply

    def send(self, upload: Upload) -> dict:
        """What the server reads in an upload: a massing's measures, or a weather file's site."""
        return self.request("POST", upload.route, upload.content)

    def request(self, method: str, route: str, body: Optional[bytes] = None) -> dict:
        if body and len(body) > MAX_BODY_BYTES:
            raise ClientError(
                f"{len(body):,} bytes are over the limit of {MAX_BODY_BYTES:,}. Send a simpler model.", "too_large"
            )
        status, content = self._exchange(method, route, body)
        try:
            reply = json.loads(content)
            if status in (200, 202):
                return reply
            error = ClientError(reply["error"]["message"], reply["error"]["code"], reply["error"]["field"])
        except (ValueError, KeyError, TypeError):
            error = _another_program()
        raise error

    def close(self) -> None:
        connection = self._kept.pop("connection", None)
        if connection:
            connection.close()

    def _advance(self, recipe: Recipe) -> dict:
        jobs, self._jobs = self._jobs, {}
        try:
            return self._post(recipe, jobs)
        except ClientError as error:
            if error.code != "not_uploaded":
                raise
        for source in _ancestors(recipe):
            reply = self._post(source, jobs)
            if "job" in reply:
                return reply
        return self._post(recipe, jobs)

    def _post(self, recipe: Recipe, jobs: dict[bytes, str]) -> dict:
        name, body, _ = recipe
        job = jobs.pop(body, None)
        try:
            if job:
                reply = self.request("GET", f"/v1/jobs/{quote(job, safe='')}")
            else:
                reply = self.request("POST", f"/v1/components/{quote(name, safe='')}", body)
        except ClientError as error:
            if error.code == "not_found" and job:
                return self._post(recipe, jobs)
            if error.code == "not_found" and error.field in (None, "name", "component"):
                message = f"The running Katydid server does not know the component {name!r}. {_UPDATE}"
                raise ClientError(message, "wrong_version") from None
            raise
        if not isinstance(reply, dict) or not reply.keys() & {"job", "protocol"}:
            raise _another_program()
        if "job" in reply:
            self._jobs[body] = reply["job"]
        elif reply["protocol"] != PROTOCOL:
            advice = "Replace it with a new one from the Katydid tab." if reply["protocol"] > PROTOCOL else _UPDATE
            message = f"This component is from another version of Katydid than the server ({reply.get('version')})."
            raise ClientError(f"{message} {advice}", "wrong_version")
        return reply

    def _exchange(self, method: str, route: str, body: Optional[bytes]) -> tuple[int, bytes]:
        # A kept connection may have lapsed, or the server may have restarted with a new token: try a fresh one once.
        connection = self._kept.get("connection")
        fresh = connection is None or connection.sock is None
        if connection is None or fresh:
            connection = self._connect()
        headers = {"Authorization": f"Bearer {self._kept['address'].token}", "Content-Type": "application/json"}
        try:
            connection.request(method, route, body, headers)
            response = connection.getresponse()
            content = response.read()
            if fresh or response.status != 401:
                return response.status, content
        except socket.timeout:
            self.close()
            raise ClientError(f"The server did not answer in {self._timeout:g} s. Try again.", "timeout") from None
        except (OSError, http.client.HTTPException):
            if fresh:
                self.close()
                raise _no_answer(connection.port) from None
        self.close()
        return self._exchange(method, route, body)

    def _connect(self) -> http.client.HTTPConnection:
        address = self._kept["address"] = self._address or find_address()
        if address is None:
            raise ClientError(f"The Katydid server is not running. {_START}", "no_server")
        # urllib would send this through the system's proxy.
        connection = http.client.HTTPConnection(HOST, address.port, timeout=CONNECT_SECONDS)
        try:
            connection.connect()
        except (OSError, OverflowError):
            raise _no_answer(address.port) from None
        connection.sock.settimeout(self._timeout)
        self._kept["connection"] = connection
        return connection


def _no_answer(port: int) -> ClientError:
    return ClientError(f"The Katydid server does not answer at {HOST}:{port}. {_START}", "no_server")


def _another_program() -> ClientError:
    return ClientError(f"Another program answers at Katydid's port. {_START}", "no_server")


def _is_token(item: Any) -> bool:
    return isinstance(item, dict) and "token" in item


def _plain_inputs(inputs: dict) -> tuple[dict, tuple]:
    """The inputs with each token as its text alone, and the recipes of those tokens."""
    sources = {}

    def plain(item: Any) -> Any:
        if not _is_token(item):
            return item
        if "recipe" in item:
            sources[id(item["recipe"])] = item["recipe"]
        return item["token"]

    sent = {port: [[path, [plain(item) for item in items]] for path, items in tree] for port, tree in inputs.items()}
    return sent, tuple(sources.values())


def _ancestors(recipe: Recipe) -> list[Recipe]:
    """Every request behind this one's tokens, each once and after those that it needs."""
    return list(dict.fromkeys(each for source in recipe[2] for each in (*_ancestors(source), source)))


def _meshes(items: Union[str, list, None]) -> Optional[list]:
    """Pairs as the server takes them. The names of layers stay as they are."""
    if items is None or isinstance(items, str):
        return [items] if items else None
    return [item if isinstance(item, str) else dict(zip(("vertices", "faces"), item)) for item in items]


def _with_ids(value: Any, uploads: list) -> Any:
    """With each upload, also in the designs of a comparison or a ranking, as its id. They are added to `uploads`."""
    if isinstance(value, Upload):
        uploads.append(value)
        return value.id
    return {name: _with_ids(item, uploads) for name, item in value.items()} if isinstance(value, dict) else value


def _compact(body: dict) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def _encoded(body: dict) -> bytes:
    return _compact({name: value for name, value in body.items() if value is not None})


@lru_cache(4)
def _weather(path: Path, changed: int) -> Upload:
    return Upload("/v1/weather", path.read_bytes())


@contextmanager
def _reading(path: Union[str, Path]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ClientError(f"Cannot read {path} ({error.strerror}). Check the path.", "bad_input") from None
