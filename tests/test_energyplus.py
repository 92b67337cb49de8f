"""The EnergyPlus models are right in themselves, by EnergyPlus's own report."""

from functools import cache

import numpy as np
import pytest
from compas.geometry import Frame, Sphere
from pytest import approx
from test_massing_context import terrain, without

from benchmarks.models import FORMS, Report
from benchmarks.shading import block, rectangle
from causal_engine import Massing
from causal_engine.building.exposure import Exposure
from causal_engine.building.sampling import weather_of

pytestmark = pytest.mark.usefixtures("epw_files")


@cache
def report_of(name):
    return Report(FORMS[name](), weather_of("usa_il_chicago"))


@pytest.mark.parametrize("name", FORMS)
def test_it_reports_the_massing_and_the_u_values_asked_for(name):
    report = report_of(name)
    assert report.severe_errors == 0
    for what, (reported, measured) in report.sizes(FORMS[name]()).items():
        assert reported == approx(measured, rel=0.005), what
    assert len(report.u_values()) > 10
    for surface, (reported, asked) in report.u_values().items():
        assert reported == approx(asked, abs=0.005), surface


def test_the_forms_have_what_they_are_named_for():
    assert max(surface["Repeats"] for surface in report_of("podium tower").surfaces) > 1
    assert report_of("cantilever").area("SOFFIT") == approx(26 * 20 - 20 * 14)
    assert report_of("setback").area("ROOF") == approx(30 * 20)
    assert report_of("basement").area("BURIED WALL") == approx(68 * 6 + 16 * 3)
    assert report_of("basement").area("BURIED ROOF") == approx(8 * 14)


@pytest.mark.parametrize(("name", "area"), [("courtyard between party walls", 42 * (19.2 + 16)), ("basement", 11 * 4)])
def test_party_walls_have_no_windows_and_pass_no_heat(name, area):
    report = report_of(name)
    party, outer = ([s for s in report.surfaces if s["Construction"] == kind] for kind in ("PARTY WALL", "WALL"))
    assert report.area("PARTY WALL") == approx(area)
    for wall in party:
        assert wall["Area"] == wall["GrossArea"] and not wall["ExtSolar"]
        assert wall["ExtBoundCond"] == wall["SurfaceIndex"]  # adiabatic: its far side is itself

    # All that goes into one is what it stores as the rooms warm and cool.
    def flux(walls):
        return abs(sum(wall["Heat"] for wall in walls)) / sum(wall["Area"] for wall in walls)

    assert flux(party) < 0.05 * flux(outer)


def test_energyplus_sees_the_same_sky_in_an_untidy_context():
    """Open, overlapping and inside-out neighbours, a tree and a hill, around a courtyard."""
    opposite = block(-20, -24, 70, 12, 14)
    context = [
        without(block(-15, 0, 15.3, 12, 4), -1, 1),
        block(-10, 6, 10, 10, 6),
        (opposite[0], opposite[1][:, ::-1]),
    ]
    context += [Sphere(4, Frame((36, 10, 6))), terrain(lambda x, y: 0.3 * (y - 40).clip(0))]
    massing = Massing.from_plan(rectangle(0, 0, 30, 24), 7, [rectangle(9, 8, 12, 8)], context=context)
    report = Report(massing, weather_of("usa_il_chicago"), overhang_depth=0)
    assert report.severe_errors == 0
    assert report.area("PARTY WALL") == approx(massing.party_wall_area, rel=0.005)
    ours, theirs = Exposure(massing).sky_views[0, :4], []
    for side in range(4):
        walls = [s for s in report.surfaces if s["Construction"] == "WALL" and round(s["Azimuth"] / 90) % 4 == side]
        theirs.append(np.average([s["Sky"] for s in walls], weights=[s["GrossArea"] for s in walls]))
    assert ours == approx(theirs, abs=0.05)  # EnergyPlus's patches of sky are 15° high, so each side is coarse
    assert ours.mean() == approx(np.mean(theirs), abs=0.015)
