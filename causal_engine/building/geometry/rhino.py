"""Meshes from Rhino's objects and .3dm files."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import rhino3dm

from ...errors import BadInput, shown, suggestion
from .brep import NotMeshed, along, coordinates, filled, tessellated
from .neighbours import MAX_CONTEXT_FACES, about_context, too_many_faces
from .rhino_file import DAMAGED, DAMAGED_OBJECT, MAX_OBJECTS, RhinoFile, layer_advice
from .triangles import MAX_FACES, Mesh, joined, triangulated

MAX_BLOCK_DEPTH = 16
_SUBD_ROUNDS, _SUBD_FACES = 5, 4000

_SOLIDS = (rhino3dm.Brep, rhino3dm.Extrusion, rhino3dm.Mesh, rhino3dm.SubD, rhino3dm.InstanceReferenceGeometry)


def contents_of(content: bytes, layer: str | None, context: Sequence[str]) -> RhinoFile:
    model: Any = rhino3dm.File3dm.FromByteArray(content) if content else None
    if model is None:
        raise BadInput(DAMAGED, "massing")
    paths = {entry.Index: entry.FullPath for entry in model.Layers}
    objects = [
        item
        for item in model.Objects
        if isinstance(item.Geometry, _SOLIDS) and not item.Attributes.IsInstanceDefinitionObject
    ]
    layers = sorted({paths.get(item.Attributes.LayerIndex, "") for item in objects if _may_be_closed(item.Geometry)})
    hidden = _hidden_layers(model)
    wanted = set(paths) if layer is None else _layer_and_sublayers(layer, paths, "layer")
    around: dict[int, set[int]] = {}  # each of the context's layers, and what is hidden within it
    for name in context:
        named = _layer_and_sublayers(name, paths, "context")
        if layer is not None and named == wanted:
            raise BadInput(f"context: {shown(name)} is the massing's own layer. Name the neighbours'.", "context")
        unseen = _still_hidden(hidden, named)
        named -= wanted if wanted < named else set()
        if not any(item.Attributes.LayerIndex in named and _is_shown(item, unseen) for item in objects):
            raise BadInput(f"context: layer {shown(name)} has no visible surface or solid. Name another.", "context")
        around |= dict.fromkeys(named, unseen)
    neighbours = _context(model, objects, around)
    hidden = hidden if layer is None else _still_hidden(hidden, wanted)
    wanted -= around.keys()
    objects = [
        item for item in objects if _is_shown(item, hidden) and (not paths or item.Attributes.LayerIndex in wanted)
    ]

    meshes: list[Mesh] = []
    owners: list[int] = []
    faces = 0
    for owner, mesh in _placed(model, [item.Geometry for item in objects], hidden):
        meshes.append(mesh)
        owners.append(owner)
        faces += len(mesh[1])
        if faces > 2 * MAX_FACES:
            raise BadInput(f"massing: the file has over {MAX_FACES:,} faces. Name the massing's layer.", "massing")
    if not meshes:
        where = "on a visible layer" if layer is None else f"on layer {shown(layer)}"
        off = ", ".join(repr(paths[index]) for index in sorted(wanted & hidden)[:12])
        advice = f"Switch on or name a hidden layer: {off}." if off else layer_advice(layers) or "Model one."
        raise BadInput(f"massing: there is no solid {where}. {advice}", "massing")

    north = model.EarthAnchorPoint.ModelNorth
    angle = math.degrees(math.atan2(-north.X, north.Y)) + 0.0
    return RhinoFile(meshes, owners, _metres_per_unit(model), angle, layers, neighbours)


def _context(model: Any, objects: list[Any], layers: dict[int, set[int]]) -> list[Mesh]:
    """A mesh for each object on the layers."""
    hidden = set.intersection(*layers.values()) if layers else set()
    chosen = [item.Geometry for item in objects if item.Attributes.LayerIndex in layers and _is_shown(item, hidden)]
    pieces, faces = defaultdict(list), 0
    with about_context():
        for owner, mesh in _placed(model, chosen, hidden):
            pieces[owner].append(mesh)
            if (faces := faces + len(mesh[1])) > 2 * MAX_CONTEXT_FACES:
                raise too_many_faces()
    return [joined(meshes) for meshes in pieces.values()]


def _still_hidden(hidden: set[int], named: set[int]) -> set[int]:
    """Whoever names a hidden layer means it."""
    return hidden - named if named <= hidden else hidden


def meshes_of(objects: list[dict[str, Any]], tolerance: float) -> list[Mesh]:
    meshes = []
    for encoded in objects:
        geometry = rhino3dm.CommonObject.Decode(encoded)
        if geometry is None:
            raise BadInput(DAMAGED_OBJECT, "massing")
        meshes.append(mesh_of(geometry, tolerance))
    return meshes


def mesh_of(geometry: Any, tolerance: float) -> Mesh:
    """Triangles of a Mesh, Brep or Extrusion. Planar faces are exact."""
    if isinstance(geometry, rhino3dm.Mesh):
        return _from_rhino_mesh(geometry)
    if isinstance(geometry, rhino3dm.Extrusion):
        return _from_extrusion(geometry, tolerance)
    if isinstance(geometry, rhino3dm.Brep):
        return _from_brep(geometry, tolerance)
    if isinstance(geometry, rhino3dm.SubD):
        return _from_subd(geometry)
    kind = type(geometry).__name__
    raise BadInput(f"massing: a {kind} is not a solid. Give a closed Brep, Extrusion, Mesh or SubD.", "massing")


def _may_be_closed(geometry: Any) -> bool:
    return bool(geometry.IsClosed if isinstance(geometry, rhino3dm.Mesh) else getattr(geometry, "IsSolid", True))


def _metres_per_unit(model: Any) -> float | None:
    system, systems = model.Settings.ModelUnitSystem, rhino3dm.UnitSystem
    if system in (getattr(systems, "None"), systems.Unset, systems.CustomUnits):
        return None
    return float(rhino3dm.RhinoMath.UnitScale(system, systems.Meters))


def _layer_and_sublayers(layer: str, paths: dict[int, str], field: str) -> set[int]:
    name = str(layer).strip().casefold()
    named = [path for path in paths.values() if path.casefold() == name]
    named = named or [path for path in paths.values() if path.casefold().endswith(f"::{name}")]
    if not named:
        raise BadInput(f"{field}: the file has no layer {shown(layer)}. {suggestion(layer, paths.values())}", field)
    if len(named) > 1:
        raise BadInput(f"{field}: {shown(layer)} names several layers. Give a full path: {', '.join(named)}.", field)
    return {index for index, path in paths.items() if f"{path}::".startswith(f"{named[0]}::")}


def _hidden_layers(model: Any) -> set[int]:
    """Layers that are switched off, or under one that is."""
    off = tuple(f"{entry.FullPath}::" for entry in model.Layers if not entry.IsVisible)
    return {entry.Index for entry in model.Layers if f"{entry.FullPath}::".startswith(off)}


def _is_shown(item: Any, hidden: set[int]) -> bool:
    return isinstance(item.Geometry, _SOLIDS) and item.Attributes.Visible and item.Attributes.LayerIndex not in hidden


def _placed(model: Any, geometries: list[Any], hidden: set[int]) -> Iterator[tuple[int, Mesh]]:
    """Meshes in place, with blocks expanded, each with the index of its geometry."""
    pending = [(owner, geometry, np.eye(4), 0) for owner, geometry in enumerate(geometries)][::-1]
    met = len(pending)
    while pending:
        owner, geometry, placement, depth = pending.pop()
        if met > MAX_OBJECTS or depth > MAX_BLOCK_DEPTH:
            raise BadInput(
                f"massing: the file has over {MAX_OBJECTS:,} objects, or blocks over {MAX_BLOCK_DEPTH} deep. "
                "Put simple forms on a layer of their own, and name that layer.",
                "massing",
            )
        if not isinstance(geometry, rhino3dm.InstanceReferenceGeometry):
            points, triangles = mesh_of(geometry, model.Settings.ModelAbsoluteTolerance)
            yield owner, (points @ placement[:3, :3].T + placement[:3, 3], triangles)
            continue
        block = model.InstanceDefinitions.FindId(geometry.ParentIdefId)
        members = [model.Objects.FindId(member) for member in block.GetObjectIds()] if block else []
        if not members or any(member is None for member in members):
            raise BadInput("massing: a block's geometry is in another file. Embed or explode the block.", "massing")
        xform = np.array([[getattr(geometry.Xform, f"M{row}{column}") for column in range(4)] for row in range(4)])
        met += len(members)
        pending += [(owner, item.Geometry, placement @ xform, depth + 1) for item in members if _is_shown(item, hidden)]


def _from_rhino_mesh(mesh: Any) -> Mesh:
    return triangulated(coordinates(mesh.Vertices.ToPoint3dArray()), np.reshape(mesh.Faces.ToIntArray(True), (-1, 3)))


def _from_subd(subd: Any) -> Mesh:
    """The control net, subdivided until it lies on the surface. Each round quarters the error."""
    subd = subd.Duplicate()
    for _ in range(_SUBD_ROUNDS):
        if len(subd.Faces) > _SUBD_FACES or not subd.Subdivide(1):
            break
    net = rhino3dm.Mesh.CreateFromSubDControlNet(subd)
    if net is None:
        raise BadInput("massing: a SubD has no faces. Delete it, or run Rhino's Mesh on it.", "massing")
    return _from_rhino_mesh(net)


def _from_extrusion(extrusion: Any, tolerance: float) -> Mesh:
    ends = [
        [along(extrusion.Profile3d(profile, height)) for profile in range(extrusion.ProfileCount)] for height in (0, 1)
    ]
    if any(len(bottom) != len(top) for bottom, top in zip(*ends, strict=True)):
        return _from_brep(extrusion.ToBrep(True), tolerance)
    pieces = []
    for bottom, top in zip(*ends, strict=True):
        step, size = np.arange(len(bottom) - 1), len(bottom)
        quads = np.column_stack([step, step + 1, step + 1 + size, step + size])
        pieces.append((np.concatenate([bottom, top]), np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])))
    for outlines, capped in zip(ends, (extrusion.IsCappedAtBottom, extrusion.IsCappedAtTop), strict=True):
        if capped:
            pieces.append(filled([outline[:-1] for outline in outlines]))
    return joined(pieces)


def _from_brep(brep: Any, tolerance: float) -> Mesh:
    if not len(brep.Faces):
        raise BadInput("massing: a polysurface has no faces. Delete it (in Rhino: SelBadObjects).", "massing")
    try:
        return tessellated(brep, tolerance)
    except NotMeshed:  # a mesh saved for display comes second, because it is often coarse
        saved = [face.GetMesh(rhino3dm.MeshType.Any) for face in brep.Faces]
    if any(mesh is None for mesh in saved):
        raise BadInput(
            "massing: a curved surface came without a mesh, and is too intricate to mesh here. "
            "Run Rhino's Mesh on it (in Grasshopper: Mesh Brep), and give the mesh.",
            "massing",
        )
    return joined([_from_rhino_mesh(mesh) for mesh in saved])
