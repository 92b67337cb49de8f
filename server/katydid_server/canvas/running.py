"""Components that start EnergyPlus. They answer at once and leave the work running, so the canvas stays live."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from causal_engine import BadInput, Study
from causal_engine.building.energyplus.batch import counted
from causal_engine.files import stamp
from katydid_gh.declarations import Port

from ..jobs import Job, Pending
from ..shelf import SUFFIX
from .component import Canvas
from .derived import cache_file, cached, key_of, require_trust
from .studies import Chosen, chosen, located
from .tokens import Token, packed, unpacked

FILE = Port("file", "path", "A .katydid file that gathers the runs. Unwired: the refined study is only cached.")


class Switch:
    """What the definition remembers of one branch's `run` toggle. `key` stands for the branch's other inputs."""

    def __init__(self, canvas: Canvas, run: bool | None, key: str) -> None:
        if run:
            require_trust(canvas)
        self._canvas, self._branches = canvas, {}
        with suppress(BadInput):  # nothing is remembered yet
            memory = canvas.new_memory or canvas.memory
            self._branches = unpacked("switch", memory, "memory", "", branches=dict)["branches"]
        first, _, started = str(self._branches.get(str(canvas.branch), "")).partition(" ")
        #: The key that it was first switched on with, which names its cached study from then on.
        self.first = first or key
        #: The key of the work that it has started and not switched off. Hops remembers nothing.
        self.started = started if first else key

    def remember(self, started: str) -> None:
        if started or str(self._canvas.branch) in self._branches:
            self._branches[str(self._canvas.branch)] = f"{self.first} {started}"
            self._canvas.new_memory = packed("switch", {"branches": self._branches})


def followed[T](canvas: Canvas, key: str, work: Callable[[Job], T], lapses: bool = True) -> T | Pending:
    """The work's result, or else its progress, which goes in the caption. Hops keeps every reply, so it waits."""
    result = canvas.library.jobs.follow(_name(key), work, lapses=lapses, waits=not canvas.native)
    if isinstance(result, Pending):
        canvas.again = True
        canvas.captions.append(result.caption)
    return result


def stop(canvas: Canvas, key: str) -> None:
    if canvas.trusted:
        canvas.library.jobs.drop(_name(key))


class Gathering:
    """The copy of a wired study that takes a component's runs. Its tag lists what it came from, and each key."""

    def __init__(self, canvas: Canvas, wired: Chosen, file: str | None, switch: Switch) -> None:
        self._canvas, self._wired, self._shelf = canvas, wired, canvas.library.shelf
        self._source, self._origin = canvas.library.file_of(wired.name), wired.study.version
        self._cache_key = None if file else key_of(self._origin, switch.first)
        self._file = self._checked(file) if file else cache_file(str(self._cache_key))

    def has(self, key: str) -> bool:
        return self._exists() and key in self._shelf.at(self._file).tag.split()

    def job_of(self, key: str) -> str:
        return key_of(str(self._file), key)

    def is_taking(self, key: str) -> bool:
        return self._canvas.library.jobs.is_running(_name(self.job_of(key)))

    def take(self, key: str, refine: Callable[[Job, Study], Study], lapses: bool = True) -> None:
        """Has the study refined, unless that was done under this key."""
        worker, phase = self._canvas.library.simulator, self._wired.phase

        def refined(job: Job, study: Study, tag: str = "") -> Study:
            tag = " ".join(dict.fromkeys([*tag.split(), self._origin, key]))
            return refine(job, study.at_phase(phase) if phase else study).tagged(tag)

        def work(job: Job) -> None:
            def first() -> Study:
                return refined(job, self._wired.study)

            with worker.turn(job):  # the file is read in turn, so that it has the runs of the jobs before
                if over := stamp(self._file):
                    if not self.has(key):
                        latest = self._shelf.at(self._file)
                        self._shelf.write(self._file, refined(job, latest, latest.tag), over)
                elif self._cache_key:
                    cached(replace(self._canvas, job=job), worker, self._cache_key, first, self._source)
                else:
                    self._shelf.write(self._file, first(), None)

        while not self.has(key) and not isinstance(followed(self._canvas, self.job_of(key), work, lapses), Pending):
            pass

    def result(self) -> tuple[Token, list[str]]:
        """The study as it is by now, and what there is to say of its runs."""
        if not self._exists():
            return Token(self._wired.token, "Not refined"), []
        choice = chosen(self._canvas, str(self._file), None, self._wired.ip, self._wired.phase)
        failures = list(choice.study.own_runs.values())
        self._canvas.warnings += counted(failures)
        size = f"{failures.count('')} runs"
        return Token(choice.token, f"Refined by {size}"), [f"The study has {size} of your own.", *counted(failures)]

    def _exists(self) -> bool:
        return self._canvas.trusted and stamp(self._file) is not None

    def _checked(self, file: str) -> Path:
        require_trust(self._canvas)
        path = Path(located(self._canvas, file, "file"))
        path = path if path.suffix else path.with_suffix(SUFFIX)
        if not path.parent.is_dir():
            raise BadInput(f"file: there is no folder {path.parent}. Make it first.", "file")
        if stamp(path):
            there = self._shelf.at(path)
            if there.version != self._wired.study.version and self._origin not in there.tag.split():
                raise BadInput(
                    f"file: {path} was not refined from this study at this site, and was left alone. "
                    "Choose another file.",
                    "file",
                )
        return path


def _name(key: str) -> str:
    return f"canvas/{key}"  # which no route can poll
