"""What the tests of Verify and Simulate share: one journal, a tiny building, and a stand-in for EnergyPlus."""

import sqlite3
import sys
import time
from contextlib import closing

import pytest
from conftest import ROOT, needs

from causal_engine import Massing

SHED_PLAN = [(0, 0), (12, 0), (12, 8), (0, 8)]
SHED = Massing.from_plan(SHED_PLAN, 3, floors=1)
#: The lighting gains at which `fake_energyplus.py` misbehaves. It also waits while its folder has a file "hold".
CRASHES, HANGS, REFUSES, STOPS_SHORT = 1.0, 2.0, 3.0, 4.0


@pytest.fixture(scope="session")
def runs_home(tmp_path_factory):
    needs("pyenergyplus")
    return tmp_path_factory.mktemp("runs é")


@pytest.fixture
def journal(runs_home, monkeypatch):
    """Real runs are shared, so that no two tests simulate the same design."""
    monkeypatch.setenv("KATYDID_HOME", str(runs_home))
    monkeypatch.delenv("KATYDID_ENERGYPLUS", raising=False)
    return runs_home


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """The folder of a user's own "EnergyPlus", with an empty journal."""
    monkeypatch.setenv("KATYDID_HOME", str(tmp_path / "home"))
    return installed_fake(tmp_path / "Energy Plus é")


def installed_fake(folder):
    if sys.platform == "win32":
        pytest.skip("the stand-in is started by its first line")
    folder.mkdir()
    source = (ROOT / "tests" / "fake_energyplus.py").read_text(encoding="utf-8")
    (folder / "energyplus").write_text(f"#!{sys.executable} -S\n{source}", encoding="utf-8")
    (folder / "energyplus").chmod(0o755)
    return folder


def started(fake):
    """The process id of each run that the stand-in has begun."""
    return [int(file.suffix[1:]) for file in fake.glob("started.*")]


def stored(home):
    """The keys in a journal."""
    if not (home / "runs.sqlite").exists():
        return set()
    with closing(sqlite3.connect(home / "runs.sqlite", timeout=30)) as database:
        has_table = database.execute("SELECT name FROM sqlite_master WHERE name = 'runs'").fetchall()
        return {key for (key,) in database.execute("SELECT key FROM runs")} if has_table else set()


def eventually(look):
    """What `look` finds, once it finds anything."""
    deadline = time.monotonic() + 120
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def have_ended(ids):
    import psutil

    def is_alive(number):
        try:
            return psutil.Process(number).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return eventually(lambda: not any(map(is_alive, ids)))
