"""A context gives the same answer through every interface."""

import json

import numpy as np
import pytest
import rhino3dm
from pytest import approx
from remote_canvas import one
from test_hops import Hops
from test_rhino_files import extrusion, model_with
from typer.testing import CliRunner

from benchmarks.shading import block, rectangle
from causal_engine import BadInput, Massing
from causal_engine.building.geometry.triangles import area_vectors, lengths
from katydid_gh.builder.definition import Definition
from katydid_gh.builder.objects import ScriptNode
from katydid_gh.builder.scripts import component_script
from katydid_gh.client import ClientError, Upload
from katydid_server import library
from katydid_server.canvas import COMPONENTS
from katydid_server.canvas.component import Canvas
from katydid_server.canvas.solving import solved
from katydid_server.cli import app

pytest_plugins = ["plugin_fixtures"]

HOUSE, WEST, OPPOSITE = (0, 0, 20, 14, 15), (-15, 0, 15, 14, 12), (-40, -26, 100, 12, 17)
PARTY = 14 * 12
CHANGE = {"floor_height": [3.0, 3.2]}


@pytest.fixture(scope="module")
def effect(starter):
    """On cooling, which the neighbours' shade changes."""
    alone, among = (
        starter.whatif(CHANGE, massing=Massing.from_mesh(*block(*HOUSE), context=context))["cooling"]
        for context in (None, [block(*WEST), block(*OPPOSITE)])
    )
    assert among.before < 0.95 * alone.before
    return approx(among.effect, rel=0.01)


def solid(sizes, scale=1000):
    return extrusion(rectangle(*sizes[:4]), sizes[4], scale)


def listed(sizes):
    return tuple(part.tolist() for part in block(*sizes))


def wired(sizes):
    return dict(zip(("vertices", "faces"), (part.ravel().tolist() for part in block(*sizes)), strict=True))


def trees(**inputs):
    return {name: one(*items) if isinstance(items, list) else one(items) for name, items in inputs.items()}


def first(outputs, port):
    return outputs[port][0][1][0]


@pytest.fixture(scope="module")
def site_file(tmp_path_factory):
    road = rhino3dm.LineCurve(rhino3dm.Point3d(0, -5000, 0), rhino3dm.Point3d(9000, -5000, 0))
    layers = ("Massing", solid(HOUSE)), ("Next door", solid(WEST), road), ("Hidden", solid(OPPOSITE)), ("Roads", road)
    path = tmp_path_factory.mktemp("site") / "straße.3dm"
    model_with(*layers, unit=rhino3dm.UnitSystem.Millimeters).Write(str(path), 7)
    return path


def test_layers_of_a_file(site_file, starter, effect):
    massing = Massing.from_3dm(site_file, context=["next door", "Hidden"])
    assert (massing.volume, massing.party_wall_area) == approx((4200, PARTY))
    assert starter.whatif(CHANGE, massing=massing)["cooling"].effect == effect


@pytest.mark.parametrize(
    ("context", "message"), [("Massing", "own layer"), ("Next dor", "Next door"), ("Roads", "no visible surface")]
)
def test_layers_that_are_no_context(site_file, context, message):
    with pytest.raises(BadInput, match=f"^context: .*{message}"):
        Massing.from_3dm(site_file, "Massing", context=context)


def test_the_command_line(site_file, effect):
    options = ["--massing", str(site_file), "--layer", "Massing", "--context", "Next door", "--context", "Hidden"]
    result = CliRunner().invoke(app, ["whatif", "--change", "floor_height=3:3.2", "--json", *options])
    assert json.loads(result.stdout)["outcomes"]["cooling"]["effect"] == effect


def test_http(client, site_file, effect):
    for upload in (
        Upload.massing([listed(HOUSE)], context=[listed(WEST), listed(OPPOSITE)]),
        Upload.rhino_file(site_file, layer="Massing", context=["Next door", "Hidden"]),
    ):
        assert client.send(upload)["measures"]["party_wall_area"] == approx(PARTY)
        assert client.whatif(CHANGE, massing=upload)["outcomes"]["cooling"]["effect"] == effect


@pytest.mark.parametrize(
    ("context", "message"),
    [
        (["Site"], "context: .*Only a .3dm has layers"),
        ([{"vertices": [], "faces": []}], "context: a mesh is empty"),
        ([{"vertices": [], "face": []}], "context.0.face: there is no such key.*faces"),
        ([3], "context.0: 3 does not fit"),
    ],
)
def test_http_refusals(client, context, message):
    body = {"meshes": [dict(zip(("vertices", "faces"), listed(HOUSE), strict=True))], "context": context}
    with pytest.raises(ClientError, match=message):
        client.request("POST", "/v1/massings", json.dumps(body).encode())


def test_the_client_sends_the_massings_of_a_ranking(client):
    designs = {"open": [listed(OPPOSITE)], "terraced": [listed(WEST)]}
    ranked = {name: {"massing": Upload.massing([listed(HOUSE)], context, north=7)} for name, context in designs.items()}
    places = client.ask("starter", "rank", designs=ranked, outcome="heating")["places"]
    assert [place["name"] for place in places] == ["terraced", "open"]


def test_components_take_geometry_or_contexts_or_both(client, effect):
    whole, part = (
        first(client.solve("context", trees(geometry=list(map(wired, sizes))))["outputs"], "context")
        for sizes in ([WEST, OPPOSITE], [WEST])
    )
    assert whole["text"] == "Context: 2 pieces, 24 triangles" and len(whole["token"]) < 200
    for context in ([whole], [wired(WEST), wired(OPPOSITE)], [part, wired(OPPOSITE)]):
        outputs = client.solve("massing", trees(geometry=wired(HOUSE), context=context))["outputs"]
        drawn = np.reshape(first(outputs, "party_walls")["vertices"], (-1, 3, 3))
        assert lengths(area_vectors(drawn)).sum() == approx(PARTY) and drawn[..., 0] == approx(-0.03)
        question = trees(massing=first(outputs, "massing"), lever="floor_height", before=3, after=3.2)
        assert client.solve("what_if", question)["outputs"]["effect"][0][1][1] == effect
    assert not client.solve("surfaces", trees(massing=first(outputs, "massing")))["errors"]
    (error,) = client.solve("massing", trees(geometry=wired(HOUSE), context=wired(HOUSE)))["errors"]
    assert "the massing itself" in error


def test_hops_tokens_hold_the_context_for_a_server_that_never_saw_it(live, effect):
    hops = Hops(live[0], units="Millimeters")
    (context,) = hops("context", geometry=[solid(WEST), solid(OPPOSITE).ToBrep(True)])["context"]
    measured = hops("massing", geometry=solid(HOUSE), context=context)
    assert measured["facade_area"] == approx([1020 - PARTY]) and len(measured["party_walls"]) == 1

    def anew(name, **inputs):
        return solved(COMPONENTS[name], Canvas(library.Library(), 0.001), trees(**inputs)).outputs

    house = wired([1000 * size for size in HOUSE])
    assert first(anew("massing", geometry=house, context=context), "facade_area") == approx(1020 - PARTY)
    assert (
        anew("what_if", massing=measured["massing"], lever="floor_height", before=3000, after=3200)["effect"][0][1][1]
        == effect
    )


def test_massings_share_a_context_and_old_contexts_are_let_go(monkeypatch):
    monkeypatch.setattr(library, "_BYTES_KEPT", 1000)
    kept, contexts = library.Uploads("massing", ""), [memoryview(bytes(2000)) for _ in range(2)]
    keys = [kept.add(bytes([k]), k, 10, shared=contexts[0]) for k in range(20)]
    assert all(key in kept for key in keys)
    kept.add(b"moved", 20, 10, shared=contexts[1])
    assert not any(key in kept for key in keys)


def test_reshaping_in_rhino_does_not_send_the_context_again(rhino, live, tmp_path):
    scripts = {name: component_script(COMPONENTS[name].declaration, b"") for name in ("context", "massing")}
    definition = Definition("Site", "")
    group = definition.group("Site", "", column=0)
    group.add(ScriptNode(scripts["massing"], context=group.add(ScriptNode(scripts["context"]))["context"]))
    (tmp_path / "site.ghx").write_bytes(definition.archive(b"").to_xml())
    canvas = rhino(live[1])
    canvas.open(tmp_path / "site.ghx", "Meters")
    canvas.wire("Context", {"geometry": one(["Box", -15, 0, 0, 0, 14, 12], ["PolylineCurve", []])})
    for height in (15, 9):
        state = canvas.wire("Massing", {"geometry": one(["Box", 0, 0, 0, 20, 14, height])})
        assert state("Massing", "facade_area") == approx([68 * height - 14 * min(height, 12)])
        assert state["requests"] == 1 and not state.messages("Error", "Warning")
