"""A real server, over real sockets."""

import base64
import http.client
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pandas as pd
import pytest
from conftest import DESIGN, L_PLAN
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from pytest import approx

from benchmarks.timing import server
from causal_engine import Massing, Study
from causal_engine.building.geometry.triangles import prism
from causal_engine.occupants import synthetic
from katydid_gh.address import Address, find_address
from katydid_gh.client import MAX_BODY_BYTES, Client, ClientError, Upload
from katydid_server.demo import write_sample
from katydid_server.operations import OPERATIONS

WHATIF = "/v1/studies/starter/whatif"
TALLER = {"floor_height": [3.0, 3.2]}
MESH = dict(zip(("vertices", "faces"), (part.tolist() for part in prism(L_PLAN, 0, 9)), strict=True))


@pytest.fixture
def call(live):
    def send(method, route, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", live[0].port, timeout=30)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(method, route, content, {"Authorization": f"Bearer {live[0].token}"} | headers)
        response = connection.getresponse()
        reply = json.loads(response.read())
        connection.close()
        return response.status, reply

    return send


def same(reply, answer):
    """Equal but for the last digits, which depend on how many threads NumPy's library uses."""
    expected = json.loads(json.dumps(answer.to_dict()), parse_float=lambda text: approx(float(text), rel=1e-7))
    return reply == expected


def test_http_gives_the_numbers_that_python_gives(client, starter, shed_study, l_shape):
    question = {"change": TALLER, "given": {"wwr_south": 0.4}, "hold": ["window_area"]}
    expected = starter.whatif(**question, massing=l_shape)
    assert same(client.whatif(**question, massing=Upload.massing([tuple(MESH.values())])), expected)
    assert same(client.whatif(**question, massing={"meshes": [MESH]}), expected)
    assert same(client.whatif({"Colour": "dark"}, "sheds é"), shed_study.whatif({"Colour": "dark"}))


def test_files_are_sent_once_and_then_named(client, call, tmp_path, epw_files):
    write_sample(tmp_path / "office.3dm")
    massing, weather = Upload.rhino_file(tmp_path / "office.3dm"), Upload.weather(epw_files["usa_va_sterling"])
    named = {"change": TALLER, "massing": massing.id, "weather": weather.id}
    assert call("POST", WHATIF, named)[1]["error"]["code"] == "not_uploaded"
    reply = client.whatif(TALLER, massing=massing, weather=weather)
    assert call("POST", WHATIF, named) == (200, reply)
    office = Massing.from_3dm(tmp_path / "office.3dm")
    assert same(reply, Study.starter(epw_files["usa_va_sterling"]).whatif(TALLER, massing=office))


def test_named_climates_presets_and_further_outcomes(client, call, starter):
    question = {"given": {"use": "housing", "construction": "low energy"}, "outcomes": ["carbon", "peak_cooling"]}
    assert same(client.whatif(TALLER, weather="Miami", **question), starter.at("miami").whatif(TALLER, **question))
    designs = {"use": ["office", "housing"], "heating_efficiency": [0.9, 3]}
    predicted = client.ask("starter", "predict", designs=designs, outcomes=["cost"], weather="denver")["outcomes"]
    assert predicted == {"cost": approx(list(starter.at("denver").predict(pd.DataFrame(designs), ["cost"])["cost"]))}
    assert "daylight_factor" in call("GET", "/v1/studies/starter")[1]["further_outcomes"]
    assert (
        "Or name chicago, miami" in call("POST", WHATIF, {"change": TALLER, "weather": "paris"})[1]["error"]["message"]
    )


def test_replies_match_the_openapi_document(call, client, sheds):
    table = client.send(Upload("/v1/tables", sheds.to_csv(index=False).encode()))["id"]
    events = client.send(Upload("/v1/tables", synthetic.experiment().to_csv(index=False).encode()))["id"]
    _, document = call("GET", "/v1/openapi.json")
    validate(document)
    bodies = {
        "whatif": {"change": TALLER, "massing": {"meshes": [MESH]}},
        "predict": {"designs": {"floors": [2, 3]}},
        "add_massing": {"meshes": [MESH], "north": 30},
        "add_weather": b"no weather",
        "levers": {"given": {"floors": 3}},
        "compare": {"baseline": {"given": {"floors": 3}}, "design": {"massing": {"meshes": [MESH]}}},
        "rank": {"designs": {"low": {"given": {"floors": 2}}, "tall": {"given": {"floors": 6}}}},
        "solve_component": {"protocol": 1, "inputs": {"lever": [[[0], ["u_wall"]]], "after": [[[0], [0.2]]]}},
        "second_opinion": {"change": {"U": [0.3, 0.5]}},
        "verify": {"change": TALLER, "keep": "a relative path"},
        "simulate": {"ranges": {"u_wall": [0.4, 0.1]}, "runs": 8, "save_as": "refined"},
        "add_table": b"a,b",
        "read_table": {"table": table},
        "learn": {"table": table, "outcomes": ["Load"], "ignore": ["Colour"]},
        "edit": {"edits": ["Side = Width + Depth"]},
        "undo": {},
        "apply_knowledge": {"knowledge": {"forbidden": [["Width", "Load"]]}},
        "grow": {"table": table, "inputs": ["Colour"]},
        "identify": {"cause": "Area"},
        "check": {"change": TALLER},
        "occupants": {"table": events},
    }
    refusals = {"add_weather": 422, "verify": 422, "simulate": 422, "job": 404, "cancel_job": 404}
    for name, operation in OPERATIONS.items():
        study = "documented" if operation.run.__module__.endswith("learning") else "starter"
        study = quote("sheds é") if name == "second_opinion" else study
        route = operation.route.replace("studies/<name>", f"studies/{study}").replace("<name>", "what_if")
        status, reply = call(operation.method, route, bodies.get(name))
        status, reply = (200, client.finished(reply)) if status == 202 else (status, reply)
        assert status == refusals.get(name, 200), reply
        entry = document["paths"][operation.route.replace("<", "{").replace(">", "}")][operation.method.lower()]
        checks = [(entry["responses"]["200" if status == 200 else "4XX"], reply)]
        checks += [(entry["requestBody"], bodies[name])] if isinstance(bodies.get(name), dict) else []
        for part, value in checks:
            Draft202012Validator(
                part["content"]["application/json"]["schema"] | {"components": document["components"]}
            ).validate(value)


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_route_is_guarded(call, live, name):
    method, route = OPERATIONS[name].method, OPERATIONS[name].route.replace("<name>", "starter")
    assert call(method, route, Host="evil.example")[0] == 403
    assert call(method, route, Host="127.0.0.1.evil.example")[0] == 403
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        assert call(method, route, Origin=origin)[0] == 403
    for token in ("", "Bearer ", "Bearer wrong", "Bearer é", live[0].token):
        assert call(method, route, Authorization=token)[0] == (200 if name == "health" else 401)
    assert call(method, route, Origin=f"http://127.0.0.1:{live[0].port}")[0] not in (401, 403)


@pytest.mark.parametrize(
    ("route", "body", "status", "field", "words"),
    [
        (WHATIF, {"change": {"floor_hight": 3}}, 422, "change", "'floor_hight'. Did you mean 'floor_height'?"),
        (WHATIF, {"change": {"wwr_south": 40}}, 422, "change.wwr_south", "cannot be 40. Give a number from 0 to 1"),
        (WHATIF, {"change": {"floor_height": 19}}, 422, "floor_height", "far outside the data"),
        (WHATIF, {"chnage": TALLER}, 422, "chnage", "Did you mean 'change'?"),
        (WHATIF, {}, 422, "change", "missing"),
        (WHATIF, {"change": TALLER, "hold": 3}, 422, "hold", "3 does not fit"),
        (WHATIF, {"change": TALLER, "massing": {"meshes": [MESH], "nort": 3}}, 422, "massing.nort", "'north'"),
        (
            WHATIF,
            {"change": TALLER, "massing": {"file": base64.b64encode(b"no").decode()}},
            422,
            "massing",
            "not a .3dm",
        ),
        (
            WHATIF,
            {"change": TALLER, "massing": {"meshes": [MESH | {"faces": MESH["faces"][1:]}]}},
            422,
            "massing",
            "gap near",
        ),
        (WHATIF, b'{"change": {"u_wall": NaN}}', 422, "change.u_wall", "cannot be nan"),
        (WHATIF, b"{change", 400, "body", "Invalid JSON"),
        (WHATIF, b"\xff\xfe", 400, "body", "Invalid JSON"),
        pytest.param(WHATIF, b'{"change":' + b"[" * 100_000, 400, "body", "recursion limit", id="deep"),
        ("/v1/studies/startr/whatif", {"change": TALLER}, 404, "study", "Did you mean 'starter'?"),
        ("/v1/studies/starter/what-if", {}, 404, None, "Did you mean '/v1/studies/<name>/whatif'?"),
        ("/v1/studies/starter/predict", {"designs": {"floors": [2], "u_wall": []}}, 422, "designs", "differ in length"),
        ("/v1/health", {}, 405, None, "Use GET"),
    ],
)
def test_bad_input_names_the_field_the_value_and_the_next_step(call, route, body, status, field, words):
    found, reply = call("POST", route, body)
    assert (found, reply["error"]["field"]) == (status, field)
    assert words in reply["error"]["message"]
    assert call("POST", WHATIF, {"change": TALLER})[0] == 200


def test_no_value_anywhere_in_a_request_is_a_server_error(call):
    odd = [
        None,
        True,
        -1,
        0,
        1e308,
        10**400,
        1e-320,
        "",
        "x" * 5000,
        [],
        [[]],
        [1, [2]],
        {},
        {"a": 1},
        [None, None],
        "\u0000",
    ]
    request = {
        "change": TALLER,
        "given": {"u_wall": 0.2, "heating": 4e4},
        "hold": ["wall_area"],
        "outcomes": ["cooling"],
        "weather": None,
    }
    request["massing"] = {
        "meshes": [MESH],
        "unit": "m",
        "north": 0,
        "floors": 3,
        "floor_height": 3,
        "layer": None,
        "file": None,
    }

    def variants(value):
        yield from odd
        for key in value if isinstance(value, dict) else range(min(1, len(value))) if isinstance(value, list) else ():
            for inner in variants(value[key]):
                changed = value.copy()
                changed[key] = inner
                yield changed

    for route, valid in ((WHATIF, request), ("/v1/studies/starter/predict", {"designs": {"floors": [2, 3]}})):
        for body in variants(valid):
            status, reply = call("POST", route, json.dumps(body).encode())
            assert status in (200, 400, 404, 422), (body, reply)
            assert status == 200 or len(reply["error"]["message"]) < 1000


def test_a_body_over_the_limit_is_refused_before_it_is_sent(live):
    with socket.create_connection(("127.0.0.1", live[0].port), timeout=10) as connection:
        connection.sendall(
            f"POST {WHATIF} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {20 * MAX_BODY_BYTES}\r\n\r\n".encode()
        )
        assert b" 413 " in connection.recv(100)


def test_clients_at_once_get_their_own_answers(live, starter):
    def ask(height):
        client = Client(live[0])
        replies = [
            client.whatif({"floor_height": height}, given=DESIGN)["outcomes"]["heating"]["effect"] for _ in range(20)
        ]
        client.close()
        return replies

    heights = [3 + step / 10 for step in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for height, replies in zip(heights, pool.map(ask, heights), strict=True):
            assert replies == approx(
                [starter.whatif({"floor_height": height}, DESIGN)["heating"].effect] * 20, abs=1e-4
            )


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps the folder private by its access list")
def test_the_address_file_is_the_owners_alone(live):
    assert (live[1] / "server.json").stat().st_mode & 0o777 == 0o600


def test_the_client_follows_a_restart_and_sends_its_massing_again(tmp_path, monkeypatch):
    monkeypatch.setenv("KATYDID_HOME", str(tmp_path))
    client, massing, replies = Client(), Upload.massing([tuple(MESH.values())]), []
    with pytest.raises(ClientError, match=r"not running.*katydid serve"):
        client.whatif(TALLER)
    for _ in range(2):
        with server(tmp_path):
            replies.append(client.whatif(TALLER, massing=massing))
    assert replies[0] == replies[1]
    with pytest.raises(ClientError, match="katydid serve"):
        client.whatif(TALLER)


@pytest.mark.skipif(os.name == "nt", reason="terminating a process on Windows gives it no time to tidy up")
def test_a_second_server_takes_a_given_token_and_hands_the_address_back(live, monkeypatch):
    monkeypatch.setenv("KATYDID_TOKEN", "for scripts")
    monkeypatch.setenv("KATYDID_HOME", str(live[1]))
    with server(live[1]) as (address, _):
        client = Client(Address(address.port, "for scripts"))
        assert "sheds é" not in client.request("GET", "/v1/studies")["studies"]
        client.close()
    assert find_address() == live[0]
