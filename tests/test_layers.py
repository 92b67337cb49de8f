"""Imports run one way."""

import subprocess
import sys

from conftest import ROOT

from causal_engine import Occupants
from causal_engine.occupants import synthetic


def imported_by(code):
    listing = subprocess.run(
        [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], capture_output=True, check=True
    )
    return set(listing.stdout.decode().split())


HEAVY = {"pandas", "scipy", "networkx", "pvlib", "rhino3dm", "distributed", "pyenergyplus"}


def test_the_live_path_needs_no_heavy_library(epw_files, starter, tmp_path):
    sites = ["miami", str(epw_files["usa_nj_newark"])]
    code = f"from causal_engine import Study\nfor site in {sites!r}: Study.starter(site).whatif({{'floors': (2, 3)}})"
    starter.with_occupants(Occupants.from_table(synthetic.experiment())).save(file := tmp_path / "lit.katydid")
    code += f"\nStudy.open({str(file)!r}).at('denver').whatif({{'leaving': 'long'}})"
    assert not imported_by(code) & (HEAVY | {"flask", "katydid_server", "katydid_gh"})


def test_the_server_starts_without_them_and_without_the_training():
    training = {f"causal_engine.building.{name}" for name in ("training", "teaching", "hourly", "sampling", "altered")}
    assert not imported_by("import katydid_server.serving") & (HEAVY | training)


def test_the_causal_packages_know_nothing_of_buildings():
    folders = ("graph", "discovery", "model", "questions", "tables", "learning", "checks", "occupants")
    files = [file for folder in folders for file in (ROOT / "causal_engine" / folder).glob("[!_]*.py")]
    modules = ["storage", "description", *(f"{file.parent.name}.{file.stem}" for file in files)]
    loaded = imported_by("\n".join(f"import causal_engine.{module}" for module in modules))
    assert not loaded & {"causal_engine.building", "causal_engine.studies"}


def test_buildings_know_nothing_of_studies():
    files = (ROOT / "causal_engine" / "building").rglob("[!_]*.py")
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    assert not imported_by("\n".join(f"import {module}" for module in modules)) & {"causal_engine.studies", "flask"}
