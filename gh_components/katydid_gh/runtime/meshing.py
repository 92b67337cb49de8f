"""Rhino's solids as triangles, in double precision and in the document's units."""

from collections.abc import Iterator
from typing import Optional

import Grasshopper
import Rhino
import System

_FACET_RADIANS = 0.1  # a circle then loses 0.17% of its area, and a sphere 0.42% of its volume

Piece = tuple[list[tuple[float, float, float]], list[int]]


class NotASolid(Exception):
    """Says what was found instead."""


class NoFaces(NotASolid):
    pass


def triangles_of(item: object) -> dict:
    """A Brep, box, extrusion, SubD, mesh or block instance, as flat lists of coordinates and corners."""
    vertices: list[float] = []
    faces: list[int] = []
    geometry = _geometry_of(item)
    for points, corners in _pieces(geometry):
        first = len(vertices) // 3
        faces += [first + corner for corner in corners] if first else corners
        vertices += [coordinate for point in points for coordinate in point]
    if not faces:
        raise NoFaces(f"a {type(geometry).__name__} with no faces")
    return {"vertices": vertices, "faces": faces}


def _geometry_of(item: object) -> object:
    if isinstance(item, Grasshopper.Kernel.Types.GH_InstanceReference):
        return item.Value
    if isinstance(item, Grasshopper.Rhinoceros.Model.ModelObject):  # as Query Model Objects gives a layer's objects
        return _in_document(item.Id)
    return _in_document(item) if isinstance(item, System.Guid) else item


def _in_document(identity: Optional[System.Guid]) -> object:
    found = None if identity is None else Rhino.RhinoDoc.ActiveDoc.Objects.FindId(identity)
    if found is None:
        raise NotASolid("an object that is not in the Rhino document")
    return found.Geometry


def _pieces(geometry: object) -> Iterator[Piece]:
    if isinstance(geometry, Rhino.Geometry.InstanceReferenceGeometry):
        yield from _block_pieces(geometry)
    elif isinstance(geometry, Rhino.Geometry.Mesh):
        yield _read_mesh(geometry, Rhino.Geometry.Point3d(0.0, 0.0, 0.0))
    elif isinstance(geometry, Rhino.Geometry.Brep):
        yield _mesh_brep(geometry.DuplicateBrep())
    elif isinstance(geometry, Rhino.Geometry.Extrusion):
        yield _mesh_brep(geometry.ToBrep(True))
    elif isinstance(geometry, Rhino.Geometry.SubD):
        yield _mesh_brep(geometry.ToBrep(Rhino.Geometry.SubDToBrepOptions.Default))
    elif isinstance(geometry, (Rhino.Geometry.Surface, Rhino.Geometry.Box)):
        yield _mesh_brep(geometry.ToBrep())


def _block_pieces(block: Rhino.Geometry.InstanceReferenceGeometry) -> Iterator[Piece]:
    """Curves, text and the like in a block are passed over."""
    definition = Rhino.RhinoDoc.ActiveDoc.InstanceDefinitions.FindId(block.ParentIdefId)
    if definition is None:
        raise NotASolid("a block that is not defined in the Rhino document (explode or bake it)")
    m = block.Xform
    rows = ((m.M00, m.M01, m.M02, m.M03), (m.M10, m.M11, m.M12, m.M13), (m.M20, m.M21, m.M22, m.M23))
    for member in definition.GetObjects():
        for points, corners in _pieces(member.Geometry):
            xs, ys, zs = ([a * x + b * y + c * z + d for x, y, z in points] for a, b, c, d in rows)
            yield list(zip(xs, ys, zs)), corners[::-1] if m.Determinant < 0 else corners


def _mesh_brep(own: Optional[Rhino.Geometry.Brep]) -> Piece:
    """Meshed at the origin, because Rhino's mesher loses precision far from it. That moves the Brep."""
    if own is None:
        raise NotASolid("a solid that Rhino cannot turn into a Brep")
    centre = own.GetBoundingBox(False).Center
    own.Translate(-centre.X, -centre.Y, -centre.Z)
    settings = Rhino.Geometry.MeshingParameters()
    settings.SimplePlanes, settings.JaggedSeams, settings.RefineGrid, settings.DoublePrecision = True, False, True, True
    settings.RefineAngle = settings.GridAngle = _FACET_RADIANS
    settings.GridAspectRatio = 0.0  # long, thin facets measure just as well
    mesh = Rhino.Geometry.Mesh()
    mesh.Vertices.UseDoublePrecisionVertices = True
    for face in Rhino.Geometry.Mesh.CreateFromBrep(own, settings) or ():
        mesh.Append(face)
    mesh.Vertices.CombineIdentical(True, True)
    return _read_mesh(mesh, centre)


def _read_mesh(mesh: Rhino.Geometry.Mesh, origin: Rhino.Geometry.Point3d) -> Piece:
    x, y, z = origin.X, origin.Y, origin.Z
    points = [(point.X + x, point.Y + y, point.Z + z) for point in mesh.Vertices.ToPoint3dArray()]
    return points, list(mesh.Faces.ToIntArray(True) or ())
