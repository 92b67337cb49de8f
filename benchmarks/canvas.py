"""The canvas's speed, through the components' own client and through Hops, beside one EnergyPlus run."""

import http.client
import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rhino3dm

from causal_engine.building.geometry.triangles import Mesh, area_vectors, prism
from katydid_gh.address import HOST, Address
from katydid_gh.client import Client

from .timing import ENVELOPE, L_PLAN, one_run, report, side_by_side

_FACTS = [f"{name}={value}" for name, value in ENVELOPE.items()]


def tower(faces: int, radius: float = 20.0, base: float = 0.0, top: float = 19.8) -> Mesh:
    """A fluted prism of about so many triangles."""
    angles = np.linspace(0, math.tau, faces // 4, endpoint=False)
    reach = radius * (1 + 0.1 * np.cos(5 * angles))
    return prism(np.column_stack([reach * np.cos(angles), reach * np.sin(angles)]), base, top)


def on_the_wire(mesh: Mesh) -> dict[str, list[Any]]:
    """As Rhino meshes a Brep: each face has corners of its own."""
    points, triangles = mesh
    normals = area_vectors(points[triangles])
    face = np.unique((normals / np.linalg.norm(normals, axis=1)[:, None]).round(6), axis=0, return_inverse=True)[1]
    kept, corners = np.unique(face.reshape(-1, 1) * len(points) + triangles, return_inverse=True)
    return {"vertices": points[kept % len(points)].ravel().tolist(), "faces": corners.ravel().tolist()}


def solve(client: Client, name: str, /, **inputs: Any) -> dict[str, Any]:
    """The first item of each output."""
    trees = {port: [[[0], items if isinstance(items, list) else [items]]] for port, items in inputs.items()}
    reply = client.solve(name, trees)
    assert not reply["errors"], reply["errors"]
    return {port: next(iter(tree[0][1]), None) for port, tree in reply["outputs"].items()}


def refreshing(address: Address) -> None:
    """Each refresh has a massing that the server has never seen."""
    client = Client(address)

    def refresh(solids: list[list[dict[str, Any]]], facts: list[str], _: int) -> None:
        design = {"massing": solve(client, "massing", geometry=solids.pop())["massing"]}
        design |= {"given": facts} if facts else {}
        solve(client, "levers", **design)
        solve(client, "what_if", lever="floor_height", before=3.0, after=3.2, **design)

    rounds, radii = 5, iter(20 + np.arange(1000) / 1000)

    def towers(faces: int, count: int) -> list[list[dict[str, Any]]]:
        return [[on_the_wire(tower(faces, next(radii)))] for _ in range(count * rounds + 1)]

    podiums = [
        [on_the_wire(tower(100, radius, 0, 6.6)), on_the_wire(tower(100, 0.6 * radius, 6.6))]
        for radius in 20 + np.arange(20 * rounds + 1) / 1000
    ]
    calls: dict[str, Callable[[int], object]] = {
        **one_run(),
        "200 faces, envelope and use given": partial(refresh, towers(200, 20), _FACTS),
        "200 faces, envelope and use undecided": partial(refresh, towers(200, 20), []),
        "200 faces in two solids, envelope and use given": partial(refresh, podiums, _FACTS),
        "5,000 faces, envelope and use given": partial(refresh, towers(5000, 1), _FACTS),
        "50,000 faces, envelope and use given": partial(refresh, towers(50_000, 1), _FACTS),
    }
    seconds = side_by_side(calls, rounds, {name: 20 if name.startswith("200") else 1 for name in calls})
    print("\nA full refresh: a new massing, Levers, and What If with its paths")
    for name, taken in seconds.items():
        print(f"  {name:<62}{1000 * taken:10,.2f} ms   1/{seconds[next(iter(calls))] / taken:,.0f}")


def each_component(address: Address) -> None:
    client, connection = Client(address), http.client.HTTPConnection(HOST, address.port)
    shapes = [solve(client, "massing", geometry=on_the_wire(tower(200, 10 + k)))["massing"] for k in range(10)]
    question = solve(client, "what_if", massing=shapes[0])["question"]
    pinned = solve(client, "compare", massing=shapes[1])["snapshot"]

    def hops(name: str, /, **inputs: Any) -> list[Any]:
        values = [{"ParamName": k, "InnerTree": {"{0}": [{"data": json.dumps(v)}]}} for k, v in inputs.items()]
        connection.request("POST", "/solve", json.dumps({"pointer": f"hops/{name}", "values": values}).encode())
        reply = json.loads(connection.getresponse().read())
        assert not reply["errors"], reply["errors"]
        return reply["values"]

    def brep(number: int) -> Any:
        plan = [rhino3dm.Point3d(x + number / 100 * (x > 20), y, 0) for x, y in [*L_PLAN, L_PLAN[0]]]
        return rhino3dm.Extrusion.Create(rhino3dm.PolylineCurve(plan), 9, True).ToBrep(True).Encode()

    def fact(number: int) -> str:
        return f"u_wall={0.2 + number * 1e-6}"

    breps = [brep(number) for number in range(51)]
    wired = json.loads(hops("massing", geometry=brep(-1))[0]["InnerTree"]["{0}"][0]["data"])
    calls: dict[str, Callable[[int], object]] = {
        "empty request": lambda n: client.request("GET", "/v1/health"),
        "Envelope": lambda n: solve(client, "envelope", u_wall=0.2 + n * 1e-6),
        "What If": lambda n: solve(client, "what_if", massing=shapes[0], given=fact(n)),
        "What If, a list of ten massings": lambda n: solve(client, "what_if", massing=shapes, given=fact(n)),
        "Levers": lambda n: solve(client, "levers", massing=shapes[0], given=fact(n)),
        "Compare with a pin": lambda n: solve(client, "compare", massing=shapes[0], given=fact(n), baseline=pinned),
        "Compare, ranking ten massings": lambda n: solve(client, "compare", massing=shapes, given=fact(n)),
        "Surfaces": lambda n: solve(client, "surfaces", massing=shapes[0], given=fact(n)),
        "Effect Bars": lambda n: solve(client, "bars", question=question),
        "Effect Graph": lambda n: solve(client, "graph", question=question),
        "Hops: Massing, a new Brep": lambda n: hops("massing", geometry=breps[n]),
        "Hops: What If": lambda n: hops("whatif", massing=wired, given=fact(n)),
        "Hops: Levers": lambda n: hops("levers", massing=wired, given=fact(n)),
        "Hops: Surfaces": lambda n: hops("surfaces", massing=wired, given=fact(n)),
    }
    report("Each component, with most inputs undecided", side_by_side(calls, 5, burst=10), next(iter(calls)))
