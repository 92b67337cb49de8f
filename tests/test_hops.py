"""The Hops endpoints on a real server, through a client that is as particular as Hops is."""

import base64
import http.client
import json
import re
from urllib.parse import urlsplit

import pytest
import rhino3dm
from conftest import L_PLAN
from pytest import approx

from benchmarks.timing import server
from causal_engine import Design, Massing
from causal_engine.building.inputs import LEVERS
from katydid_server.canvas import COMPONENTS

TYPES = {"Number", "Integer", "Boolean", "Text", "Point", "Curve", "Mesh", "Geometry"}


class Hops:
    """Rhino 7's Hops: every input without a default must be wired, and text loses only its quotes."""

    def __init__(self, address, key=None, units="Meters"):
        self.port, self.key, self.units = address.port, key, units

    def exchange(self, method, path, body=None, headers=()):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        assert "json" in response.getheader("Content-Type")
        reply = json.loads(response.read())
        connection.close()
        return response.status, reply

    def __call__(self, endpoint, /, path="{0;3}", **wired):
        _, description = self.exchange("GET", f"/hops/{endpoint}")
        values = []
        for port in description["Inputs"]:
            name = port["Name"]
            items = wired.get(name, port.get("Default"))
            assert items is not None, f"{name} must be wired"
            sent = [self.sent(item, port["ParamType"]) for item in (items if isinstance(items, list) else [items])]
            values.append({"ParamName": name, "InnerTree": {path if name in wired else "{0}": sent}})
        body = {"absolutetolerance": 0.001, "modelunits": self.units, "dataversion": 7, "algo": None}
        body |= {"pointer": f"hops/{endpoint}", "cachesolve": True, "values": values}
        headers = {"Content-Type": "application/json; charset=utf-8"} | (
            {"RhinoComputeKey": self.key} if self.key else {}
        )
        status, reply = self.exchange("POST", "/solve", json.dumps(body).encode(), headers)
        assert status == (422 if reply["errors"] else 200)  # a 200 is cached for good
        assert [value["ParamName"] for value in reply["values"]] in ([], description["OutputNames"])
        for value in reply["values"]:
            reply[value["ParamName"]] = [self.read(item) for items in value["InnerTree"].values() for item in items]
        return reply

    @staticmethod
    def sent(item, kind):
        if kind == "Geometry":
            return {"type": f"Rhino.Geometry.{type(item).__name__}", "data": json.dumps(item.Encode())}
        return {
            "type": "System.String" if kind == "Text" else "System.Boolean",
            "data": json.dumps(str(item) if kind == "Text" else item),
        }

    @staticmethod
    def read(item):
        kind, data = item["type"], item["data"]
        if kind == "System.Double":
            assert re.fullmatch(r"-?\d+E-?\d+", data)  # the same in every locale
            return float(data)
        if kind == "System.String":
            assert json.loads(data) == data[1:-1]
            return data[1:-1]
        return json.loads(data) if kind.endswith("Point3d") else rhino3dm.CommonObject.Decode(json.loads(data))


@pytest.fixture
def hops(live):
    return Hops(live[0])


def extrusion(scale=1.0, height=9, capped=True):
    plan = rhino3dm.PolylineCurve([rhino3dm.Point3d(x * scale, y * scale, 0) for x, y in [*L_PLAN, L_PLAN[0]]])
    return rhino3dm.Extrusion.Create(plan, height * scale, capped)


def test_every_component_describes_itself_as_hops_needs(hops):
    _, sources = hops.exchange("GET", "/hops")
    assert len(sources) == len(COMPONENTS)
    for source, component in zip(sources, COMPONENTS.values(), strict=True):
        status, description = hops.exchange("GET", urlsplit(source["Uri"]).path)
        assert status == 200 and base64.b64decode(description["Icon"]).startswith(b"\x89PNG")
        for side, ports in (("Input", component.declaration.inputs), ("Output", component.declaration.outputs)):
            assert description[f"{side}Names"] == [port["Name"] for port in description[f"{side}s"]]
            assert description[f"{side}Names"] == [port.name for port in ports]
            assert {port["ParamType"] for port in description[f"{side}s"]} <= TYPES
        assert all(port["AtLeast"] == 1 for port in description["Inputs"])


@pytest.mark.parametrize("units", ["Meters", "Millimeters"])
def test_unwired_it_answers_the_demos_question(live, starter, units):
    reply, answer = Hops(live[0], units=units)("whatif"), starter.whatif({"floor_height": (3.0, 3.2)})
    assert reply["effect"] == [answer[name].effect for name in reply["outcome"]]
    assert reply["report"][:-1] == answer.explanation + answer.assumptions


@pytest.mark.parametrize(("units", "scale"), [("Millimeters", 1000), ("Feet", 1 / 0.3048)])
def test_a_whole_definition_gives_pythons_answer(live, starter, l_shape, units, scale):
    hops = Hops(live[0], units=units)
    measured = hops("massing", geometry=extrusion(scale).ToBrep(True), name='The "L" \\ é', floors=3)
    assert measured["volume"] == approx([728 * 9]) and measured["report"][0].startswith("The 'L' / é")
    assert [ring.PointAtStart.Z / scale for ring in measured["storeys"] if ring.IsClosed] == approx([0, 3, 6])
    wired = {"massing": measured["massing"], "envelope": hops("envelope", wwr_south="0,4")["envelope"]}
    reply = hops("whatif", lever="floor_height", after=3.2 * scale, **wired)
    answer = starter.whatif({"floor_height": 3.2}, {"wwr_south": 0.4}, massing=l_shape)
    # Rhino cuts the solid into other triangles, so its shading is sampled at other points.
    assert reply["low"] == approx([effect.low for effect in answer.outcomes.values()], rel=0.01)
    assert list(reply["values"][1]["InnerTree"]) == ["{0;3}"]
    assert len(hops("levers", **wired)["lever"]) == len(LEVERS)
    drawn = [
        hops("surfaces", **wired),
        *(hops(name, question=reply["question"], at="{1, 2, 0}") for name in ("bars", "graph")),
    ]
    for picture in drawn:
        (mesh,) = picture["mesh"]
        assert mesh.IsValid and len(mesh.VertexColors) == len(mesh.Vertices)
        assert len(picture["labels"]) == len(picture["anchors"]) > 0


def test_wires_that_hops_has_cached_outlive_the_server(hops, starter, l_shape, tmp_path):
    old, new = (hops("massing", geometry=extrusion(height=height))["massing"] for height in (9, 13))
    snapshot = hops("compare", massing=old)["snapshot"]
    with server(tmp_path) as (address, _):
        reply = Hops(address)("compare", massing=new, baseline=snapshot)
    answer = starter.compare(Design({}, l_shape), Design({}, Massing.from_plan(L_PLAN, 13)))
    assert reply["effect"] == approx([effect.effect for effect in answer.outcomes.values()])


def test_other_studies_and_files_need_the_key(live, hops, shed_study, tmp_path):
    trusted = Hops(live[0], key=live[0].token)
    wired = {"study": trusted("study", file="sheds é")["study"], "lever": "U", "after": 0.5}
    assert trusted("whatif", **wired)["effect"] == approx([shed_study.whatif({"U": 0.5})["Load"].effect])
    for client in (hops, Hops(live[0], key="another")):
        for endpoint, inputs in (("whatif", wired), ("study", {"weather": str(tmp_path / "a.epw")})):
            assert "API key" in client(endpoint, **inputs)["errors"][0]


def test_faults_are_sentences_in_json(hops):
    opened = hops("massing", geometry=extrusion(capped=False))
    assert "gap near" in opened["errors"][0] and opened["values"] == []
    assert hops("massing", geometry=extrusion(), floors=[3, 2.5, 2])["values"] == []
    assert "is not a solid" in hops("massing", geometry=rhino3dm.Circle(3).ToNurbsCurve())["errors"][0]
    assert "wider" in hops("whatif", lever="floor_height", after=5.5)["warnings"][0]
    assert "Did you mean 'whatif'" in hops.exchange("GET", "/hops/what_if")[1]["errors"][0]
    for body in (b"", b"[]", b'{"pointer": "hops/whatif", "values": [{"ParamName": "x", "InnerTree": 3}]}'):
        status, reply = hops.exchange("POST", "/solve", body)
        assert (status, reply["values"]) == (422, []) and "not a Hops request" in reply["errors"][0]


@pytest.mark.parametrize("header", [{"Origin": "http://example.test"}, {"Host": "example.test"}])
def test_web_pages_cannot_solve(hops, header):
    assert hops.exchange("POST", "/solve", b'{"pointer": "hops/whatif"}', header)[0] == 403


def test_a_named_climate_needs_no_token(live, starter):
    hops = Hops(live[0])
    wired = {
        "study": hops("study", weather="miami")["study"],
        "operation": hops("operation", use="housing")["operation"],
    }
    answer = starter.at("miami").whatif({"floor_height": (3, 3.2)}, {"use": "housing"}, outcomes=["cost"])
    assert hops("whatif", outcomes="cost", **wired)["effect"] == approx([answer["cost"].effect])
