"""`katydid install`, `uninstall`, `doctor` and `build`, and the double-click script for macOS."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, needs
from test_cli import katydid

from causal_engine import BadInput
from katydid_gh.address import find_address
from katydid_server.canvas import COMPONENTS
from katydid_server.plugin import doctor, folders, installing
from katydid_server.plugin.building import build

pytest_plugins = ["plugin_fixtures"]
posix_only = pytest.mark.skipif(os.name == "nt", reason="the script is for macOS")


@pytest.fixture
def places(tmp_path, home):
    """Grasshopper's folder, with someone else's component in it, and a folder for examples that is not there yet."""
    (tmp_path / "User Objects").mkdir()
    (tmp_path / "User Objects" / "theirs.ghuser").write_bytes(b"theirs")
    return tmp_path / "User Objects", tmp_path / "Documents é" / "examples"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def faults():
    return {finding.subject: finding.sentence for finding in doctor.findings() if not finding.sound}


def test_from_install_to_an_answer_and_back(places, home, tmp_path, rhino):
    home.rmdir()
    before = contents(tmp_path)
    done = katydid("install", "--folder", places[0], "--examples", places[1])
    assert (done.returncode, done.stderr) == (0, "")
    assert len(list(places[0].glob("Katydid/*.ghuser"))) == len(COMPONENTS)
    canvas = rhino(home)
    canvas.open(places[1] / "1 First what-if.ghx", "Feet")
    assert canvas.settle()("What If", "effect")[0] > 0
    done = katydid("doctor")
    assert (done.returncode, done.stdout.count("ok ")) == (0, 5)
    assert find_address()
    assert katydid("uninstall").returncode == 0
    assert contents(tmp_path) == before
    assert "engine is not installed" in canvas.recompute().messages("Error")["What If"][0]


def test_what_the_user_changed_or_added_stays(places):
    installing.install(*places)
    edited, added = places[1] / "2 Floor height.ghx", places[1] / "mine.gh"
    edited.write_bytes(b"edited")
    added.write_bytes(b"mine")
    assert f"Kept {edited}" in "".join(installing.install(None, None))
    installing.uninstall()
    assert contents(places[1]) == {edited: b"edited", added: b"mine"}
    assert "not installed" in installing.uninstall()[0]


def test_anothers_component_stops_the_install(places, tmp_path):
    (places[0] / "Katydid").mkdir()
    (places[0] / "Katydid" / "Katydid_what_if.ghuser").write_bytes(b"theirs")
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=r"Katydid_what_if\.ghuser is not as Katydid installed it"):
        installing.install(*places)
    assert contents(tmp_path) == before


def test_installing_elsewhere_moves_it(places, tmp_path):
    installing.install(*places)
    installing.install(tmp_path / "other", None)
    assert [path.name for path in places[0].iterdir()] == ["theirs.ghuser"]
    assert len(list(tmp_path.glob("other/Katydid/*"))) == len(COMPONENTS)
    assert len(list(places[1].iterdir())) == 5


def test_an_install_that_fails_halfway_can_be_undone(places):
    with pytest.raises(BadInput, match="cannot make"):
        installing.install(places[0], places[0] / "theirs.ghuser" / "examples")
    assert "not installed" in faults()["Components"]
    installing.uninstall()
    assert [path.name for path in places[0].iterdir()] == ["theirs.ghuser"]


def test_the_doctor_names_each_fault_and_the_next_step(places, home, monkeypatch):
    done = katydid("doctor")
    assert done.returncode == 1
    assert "FAULT Components: They are not installed. Double-click the installer" in done.stdout
    installing.install(*places)
    (home / "launch.json").write_text(json.dumps({"command": [str(home / "python")]}), encoding="utf-8")
    (places[0] / "Katydid" / "Katydid_study.ghuser").unlink()
    found = faults()
    assert "Katydid_study.ghuser is missing" in found["Components"]
    assert "which is gone" in found["Start"] and "cannot start" in found["Server"]
    monkeypatch.setattr(doctor, "__version__", "99")
    assert "and this is 99" in faults()["Components"]
    (home / "installed.json").write_text("{", encoding="utf-8")
    assert "cannot be read. Delete it" in faults()["Components"]


def test_each_systems_folder(monkeypatch):
    monkeypatch.setattr(folders.platformdirs, "user_data_path", lambda roaming: Path("Roaming" if roaming else "Local"))
    assert folders.user_objects_folder("win32") == Path("Roaming/Grasshopper/UserObjects")
    assert folders.user_objects_folder("darwin").relative_to(Path.home()).as_posix() == (
        "Library/Application Support/McNeel/Rhinoceros/8.0/Plug-ins/"
        "Grasshopper (b45a29b1-4343-4035-989e-044e8580d9cf)/UserObjects"
    )
    with pytest.raises(BadInput, match="--folder"):
        folders.user_objects_folder("linux")


def test_a_build_is_repeatable_and_overwrites_nothing(built, tmp_path):
    assert katydid("build", tmp_path).returncode == 0
    assert sorted(filter(None, contents(tmp_path).values())) == sorted(filter(None, contents(built).values()))
    with pytest.raises(BadInput, match="is not empty"):
        build(tmp_path)


def double_click(download, *arguments, typed="", **environment):
    command = [download / "install" / "Katydid for macOS.command", *arguments]
    return subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", env=os.environ | environment)


def with_curl(tmp_path, script):
    """A search path without uv, whose `curl` downloads nothing and prints a script."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "curl").write_text(f"#!/bin/sh\necho '{script}'\n", encoding="utf-8")
    (tmp_path / "bin" / "curl").chmod(0o755)
    return f"{tmp_path / 'bin'}:/usr/bin:/bin"


@posix_only
def test_the_script_sets_up_a_private_python_and_removes_it(places, home, tmp_path):
    needs("uv")
    import uv

    download = tmp_path / "Katydid (1) é"
    shutil.copytree(ROOT, download, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    cache = subprocess.run([uv.find_uv_bin(), "cache", "dir"], capture_output=True, text=True, check=True).stdout
    done = double_click(
        download,
        *("install", "--folder", places[0], "--examples", places[1]),
        PATH=with_curl(tmp_path, 'mkdir -p "$UV_UNMANAGED_INSTALL" && ln -s "$REAL_UV" "$UV_UNMANAGED_INSTALL/uv"'),
        REAL_UV=uv.find_uv_bin(),
        UV_CACHE_DIR=cache.strip(),
        UV_PYTHON=sys.executable,
        UV_PYTHON_PREFERENCE="only-system",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Components start the server with {home / 'private'}" in done.stdout
    assert "It answered a what-if" in done.stdout and not find_address()
    assert double_click(download, typed="uninstall\n").returncode == 0
    assert not home.exists() and not places[1].exists()


@posix_only
def test_the_script_says_what_stopped_it(home, tmp_path):
    shutil.copytree(ROOT / "install", tmp_path / "install")
    for done, words in [
        (double_click(tmp_path), "Unzip the whole download"),
        (double_click(ROOT, PATH=with_curl(tmp_path, "")), "uv could not be downloaded"),
        (double_click(ROOT, "check"), "not installed"),
        (double_click(ROOT, "repair"), "no choice 'repair'"),
    ]:
        assert (done.returncode, words in done.stderr) == (1, True)


def test_the_script_for_windows_has_its_line_ends_and_labels():
    content = (ROOT / "install" / "Katydid for Windows.cmd").read_bytes()
    assert content.isascii() and content.count(b"\n") == content.count(b"\r\n")
    lines = content.decode().splitlines()
    targets = {line.rpartition("goto ")[2] for line in lines if "goto " in line}
    assert targets == {line[1:] for line in lines if line.startswith(":")}
