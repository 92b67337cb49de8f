"""One solution of any component: send its inputs, and show the reply."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

import Grasshopper
import scriptcontext

from ..client import Client, ClientError
from ..declarations import PROTOCOL, Declaration
from ..launcher import NO_SERVER, start_server
from .inputs import read_tree
from .labels import Labels
from .outputs import write_tree
from .units import metres_per_unit

_TIMEOUT_SECONDS = 3.0
_TIMEOUTS_FORGIVEN = 2
_POLL_MILLISECONDS = 250
_AGAIN_MILLISECONDS = 1000  # all that is downstream solves again too
_ONE_NULL = [[[0], [None]]]  # downstream would read no items at all as "undecided"


class Runtime:
    def __init__(self, declaration: Declaration, component: Grasshopper.Kernel.GH_Component) -> None:
        self._declaration, self._component = declaration, component
        self._kept: dict = scriptcontext.sticky.setdefault(f"Katydid {PROTOCOL}", {})  # shared by all components
        self._client = Client(timeout=_TIMEOUT_SECONDS, kept=self._kept)
        self._waiting = False
        self._unanswered: Optional[dict] = None
        self.labels = Labels({})

    def solve(self, *trees: Any) -> Any:
        """The trees of the outputs, for those of the inputs."""
        component, levels = self._component, Grasshopper.Kernel.GH_RuntimeMessageLevel
        component.Message, self.labels, self._waiting = "", Labels({}), False
        try:
            reply: dict = self._reply(trees)
        except ClientError as error:
            reply = {"errors": [str(error)]}
        for key, level in (("errors", levels.Error), ("warnings", levels.Warning), ("remarks", levels.Remark)):
            for message in reply.get(key, ()):
                component.AddRuntimeMessage(level, message)
        outputs = reply.get("outputs", {})
        written = [write_tree(port, outputs.get(port.name, _ONE_NULL)) for port in self._declaration.outputs]
        component.Message, self.labels = reply.get("caption", ""), Labels(outputs)
        return tuple(written) if len(written) > 1 else written[0]

    def _reply(self, trees: tuple) -> dict:
        inputs = {}
        for port, parameter, tree in zip(self._declaration.inputs, self._component.Params.Input, trees):
            if tree is not None and tree.DataCount:
                inputs[port.name] = read_tree(port, tree)
            elif parameter.SourceCount:
                return {"warnings": [f"{port.name}: its wire brings nothing. Check the component that feeds it."]}
        if time.monotonic() < self._kept.get("silent until", 0):
            return self._silence()
        try:
            reply = self._finish_earlier(inputs) or self._ask(inputs)
        except ClientError as error:
            if error.code == "timeout":
                # The other components leave the server alone for a while, so that the canvas waits only once.
                self._kept["silent until"] = time.monotonic() + _TIMEOUT_SECONDS
                self._kept["timeouts"] = self._kept.get("timeouts", 0) + 1
                return self._silence()
            if error.code not in NO_SERVER:
                raise
            start_server(self._kept, self._client.last_address)
            return self._wait("Starting…", "The Katydid server is starting. The answer will come by itself.")
        self._kept["timeouts"] = 0
        if "job" in reply:
            return self._wait(reply["caption"], "The server is working on this. The answer will come by itself.")
        if reply.get("again"):
            self._solve_after(_AGAIN_MILLISECONDS)
        return reply

    def _finish_earlier(self, inputs: dict) -> Optional[dict]:
        """A job that may change the memory is not dropped, or a slow reply would lose the press of a button."""
        earlier, self._unanswered = self._unanswered, None
        if earlier is None or earlier == inputs:
            return None
        with suppress(ClientError):  # whatever still matters, the present inputs will meet it too
            reply = self._ask(earlier)
            if "job" in reply:
                return reply
        return None

    def _ask(self, inputs: dict) -> dict:
        definition = self._component.OnPingDocument()
        if definition is None:  # the component has been deleted
            return {}
        folder = str(Path(definition.FilePath).parent) if definition.IsFilePathDefined else None
        key = f"Katydid.{self._component.InstanceGuid}"
        remembers = self._declaration.remembers
        memory = (definition.ValueTable.GetValue(key, "") or None) if remembers else None
        reply = self._client.solve(self._declaration.name, inputs, metres_per_unit(), folder, memory, wait=False)
        if remembers and "job" in reply:
            self._unanswered = inputs
        if remembers and reply.get("memory") not in (None, memory or ""):
            definition.ValueTable.SetValue(key, str(reply["memory"]))
            definition.Modified()
        return reply

    def _silence(self) -> dict:
        if self._kept["timeouts"] > _TIMEOUTS_FORGIVEN:
            return {"errors": ["The Katydid server does not answer. Recompute to try again, or run `katydid doctor`."]}
        return self._wait("Waiting…", "The Katydid server is slow to answer. It will be asked again shortly.")

    def _wait(self, caption: str, reason: str) -> dict:
        self._solve_after(_POLL_MILLISECONDS)
        return {"caption": caption, "warnings": [reason]}

    def _solve_after(self, milliseconds: int) -> None:
        definition = self._component.OnPingDocument()
        if definition is not None:
            self._waiting = True
            callback = Grasshopper.Kernel.GH_Document.GH_ScheduleDelegate(self._expire)
            definition.ScheduleSolution(milliseconds, callback)

    def _expire(self, definition: Grasshopper.Kernel.GH_Document) -> None:
        if self._waiting and definition.SolutionState != Grasshopper.Kernel.GH_ProcessStep.Process:
            self._component.ExpireSolution(False)
