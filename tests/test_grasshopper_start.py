"""Components start the real server by themselves, and carry on when it goes."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from test_cli import katydid

from katydid_gh.address import find_address, is_listening
from katydid_gh.launcher import START_SECONDS
from katydid_server.background import serve_in_background, stop_background_server
from katydid_server.library import Library

pytest_plugins = ["plugin_fixtures"]

SERVE = [sys.executable, "-m", "katydid_server", "serve", "--background", "--port"]


@pytest.fixture
def example(built):
    return built / "examples" / "1 First what-if.ghx"


def record(home, command):
    (home / "launch.json").write_text(json.dumps({"command": command}), encoding="utf-8")


def test_two_rhinos_start_one_server_and_outlive_it(rhino, home, built, example):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        with socket.create_server(("127.0.0.1", 0)) as gone:
            stale = {"port": gone.getsockname()[1], "token": "stale"}
        (home / "server.json").write_text(json.dumps(stale), encoding="utf-8")
        record(home, [*SERVE, str(taken.getsockname()[1])])
        first, second = rhino(home), rhino(home)
        opened = [first.open(example, "Meters"), second.open(built / "examples" / "3 Comparing massings.ghx", "Meters")]
        assert opened[0].is_blank("What If") and opened[0]["seconds"] < 2
        assert sum(each["caption"] == "Starting…" for each in opened[1]["components"].values()) >= 4
        settled = [first.settle(), second.settle()]
        assert sum(state["starts"] for state in opened + settled) == 1
        assert [state.messages("Error") for state in settled] == [{}, {}]
        assert find_address().port != taken.getsockname()[1]
    assert "Katydid answers" in (home / "server.log").read_text(encoding="utf-8")

    # The new server has never seen the massing, and the Massing component has no reason to run again.
    assert stop_background_server()
    waiting = first.set("new floor height (m)", 3.2)
    assert waiting.is_blank("What If") and waiting.is_blank("Effect Bars") and waiting["starts"] == 1
    assert first.settle()("What If", "effect") == settled[0]("What If", "effect")


def test_without_an_engine_it_points_to_the_installer(rhino, home, example):
    state = rhino(home).open(example, "Meters")
    assert (
        "engine is not installed on this computer. Double-click the installer" in state.messages("Error")["Massing"][0]
    )
    assert state.is_blank("What If") and not state["waiting"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["a Python that is gone"], "engine cannot start"),
        ([sys.executable, "-c", "raise SystemExit('No module named é')"], 'ends: "No module named é"'),
        ([sys.executable, "-c", "import os; os.remove('starting')"], "keeps stopping"),
    ],
)
def test_a_server_that_dies_is_a_sentence_and_is_not_started_for_ever(rhino, home, example, command, words):
    record(home, command)
    canvas = rhino(home)
    canvas.open(example, "Meters")
    state = canvas.settle()
    assert all(words in state.messages("Error")[name][0] for name in ("Study", "Massing", "What If"))
    assert state.is_blank("What If") and not (home / "starting").exists()


def test_anothers_start_is_awaited_until_it_lapses(rhino, home, example):
    record(home, [sys.executable, "-c", ""])
    (home / "starting").touch()
    canvas = rhino(home)
    state = canvas.open(example, "Meters")
    assert (state["starts"], state["waiting"]) == (0, True)
    os.utime(home / "starting", (0, time.time() - START_SECONDS - 1))
    assert canvas.step()["starts"] == 1


def test_a_server_started_by_hand_takes_over_and_is_left_alone(home):
    with ExitStack() as running:

        def started(command):
            process = running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            running.callback(process.terminate)
            assert process.stdout.readline()
            return process

        background = started([*SERVE, "0"])
        port = find_address().port
        started([*SERVE[:-2], "--port", str(port)])
        assert background.wait(10) == 0
        assert "No server is running in the background" in katydid("stop").stdout
        assert is_listening(port) and find_address().port == port


def test_an_idle_server_leaves_and_tidies_up(home):
    thread = threading.Thread(target=serve_in_background, args=(Library(), 0, 1.0))
    thread.start()
    while thread.is_alive() and not find_address():
        time.sleep(0.01)
    assert is_listening(find_address().port)
    thread.join(20)
    assert not thread.is_alive() and not list(home.iterdir())
