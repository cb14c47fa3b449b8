"""Machined parts, modelled and tessellated with OpenCASCADE, in millimetres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import trimesh
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.BRepGProp import BRepGProp
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepPrimAPI import (
    BRepPrimAPI_MakeBox,
    BRepPrimAPI_MakeCone,
    BRepPrimAPI_MakeCylinder,
    BRepPrimAPI_MakeSphere,
    BRepPrimAPI_MakeTorus,
)
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from primitiva.formats.step.kernel import members

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


@dataclass(frozen=True)
class Part:
    points: np.ndarray  # (n, 3), welded
    triangles: np.ndarray  # (m, 3), anticlockwise from outside
    labels: np.ndarray  # the face of each triangle
    kinds: list[str]  # of the faces
    volume: float  # of the true surfaces
    shape: TopoDS_Shape

    @property
    def face_count(self):
        return len(self.kinds)


def kind_of(face):
    return BRepAdaptor_Surface(TopoDS.Face(face)).GetType().name.removeprefix("GeomAbs_").lower()


def volume_of(shape):
    properties = GProp_GProps()
    BRepGProp.VolumeProperties_s(shape, properties, 1e-6)
    return properties.Mass()


def tessellated(shape, deflection=0.02, angle=0.3):
    BRepMesh_IncrementalMesh(shape, deflection, False, angle)
    faces, corners, labels = members(shape, TopAbs_FACE), [], []
    for label, face in enumerate(faces):
        place = TopLoc_Location()
        mesh = BRep_Tool.Triangulation_s(TopoDS.Face(face), place)
        nodes = np.array([mesh.Node(i + 1).Transformed(place.Transformation()).Coord() for i in range(mesh.NbNodes())])
        triangles = np.array([mesh.Triangle(i + 1).Get() for i in range(mesh.NbTriangles())]) - 1
        corners.append(nodes[triangles[:, ::-1] if face.Orientation() == TopAbs_REVERSED else triangles])
        labels += [label] * len(triangles)
    points, welded = np.unique(np.concatenate(corners).reshape(-1, 3).round(8), axis=0, return_inverse=True)
    triangles = welded.reshape(-1, 3).astype(np.int32)
    whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)  # a pole's triangles have no area
    kinds = [kind_of(face) for face in faces]
    return Part(points, triangles[whole], np.array(labels, np.int32)[whole], kinds, volume_of(shape), shape)


def _box(size, at=(0, 0, 0)):
    return BRepPrimAPI_MakeBox(gp_Pnt(*at), *size).Shape()


def _rod(radius, length, at=(0, 0, 0), axis=Z):
    return BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(*at), gp_Dir(*axis)), radius, length).Shape()


def _taper(first, second, length, at=(0, 0, 0)):
    return BRepPrimAPI_MakeCone(gp_Ax2(gp_Pnt(*at), gp_Dir(*Z)), first, second, length).Shape()


def _ball(radius, at=(0, 0, 0)):
    return BRepPrimAPI_MakeSphere(gp_Pnt(*at), radius).Shape()


def _combined(operation, shape, *tools):
    for tool in tools:
        shape = operation(shape, tool).Shape()
    unifier = ShapeUpgrade_UnifySameDomain(shape)
    unifier.Build()
    return unifier.Shape()


_cut, _fused = partial(_combined, BRepAlgoAPI_Cut), partial(_combined, BRepAlgoAPI_Fuse)


def _eased(maker, shape, size, chosen=lambda x, y, z: True):
    """Round or bevel the edges whose centres of mass are chosen."""
    easing = maker(shape)
    for edge in members(shape, TopAbs_EDGE):
        properties = GProp_GProps()
        BRepGProp.LinearProperties_s(edge, properties)
        if chosen(*np.round(properties.CentreOfMass().Coord(), 6)):
            easing.Add(size, TopoDS.Edge(edge))
    return easing.Shape()


_filleted, _chamfered = partial(_eased, BRepFilletAPI_MakeFillet), partial(_eased, BRepFilletAPI_MakeChamfer)


def _slot(radius, length, height, at):
    x, y, z = at
    ends = _rod(radius, height, at), _rod(radius, height, (x + length, y, z))
    return _fused(_box((length, 2 * radius, height), (x, y - radius, z)), *ends)


def _lid():
    plate = _filleted(_box((60, 40, 12)), 8, lambda x, y, z: z == 6)
    return _filleted(plate, 3, lambda x, y, z: z == 12)


def _boss():
    body = _fused(_box((50, 50, 8), (-25, -25, 0)), _rod(12, 30))
    return _cut(_filleted(body, 4, lambda x, y, z: x == y == 0 and z in (8, 30)), _rod(5, 30))


def _keyed_shaft():
    shaft = _chamfered(_fused(_rod(10, 80, axis=X), _rod(15, 20, axis=X)), 1.5, lambda x, y, z: x in (0, 80))
    return _cut(shaft, _slot(3, 25, 10, (38, 0, 6)))


def _countersunk_plate():
    sunk = _rod(3, 10, (15, 20, 0)), _taper(3, 7, 4, (15, 20, 6))
    bored = _rod(3, 10, (35, 20, 0)), _rod(6, 4, (35, 20, 6))
    blind = _rod(4, 5, (55, 20, 5)), _taper(0, 4, 2.4, (55, 20, 2.6))
    return _cut(_box((100, 40, 10)), *sunk, *bored, *blind, _slot(4, 16, 10, (72, 20, 0)))


def _elbow():
    outer, inner = (BRepPrimAPI_MakeTorus(30, radius, np.pi / 2).Shape() for radius in (10, 7))
    return _cut(_fused(outer, _rod(10, 25, (30, -25, 0), Y)), inner, _rod(7, 25, (30, -25, 0), Y))


_MODELS = {
    "rounded_block": lambda: _filleted(_box((50, 36, 24)), 5),
    "lid": _lid,
    "boss": _boss,
    "chamfered_block": lambda: _chamfered(_box((50, 36, 24)), 4),
    "cross_drilled": lambda: _cut(_rod(12, 60), _rod(5, 60), _rod(3, 30, (-15, 0, 20), X), _rod(4, 15, (0, 0, 42), Y)),
    "keyed_shaft": _keyed_shaft,
    "countersunk_plate": _countersunk_plate,
    "slot_prism": lambda: _slot(10, 40, 15, (0, 0, 0)),
    "mitred_rod": lambda: _cut(_rod(10, 50), _rod(40, 40, (0, 0, 35), (0.5, 0, 1))),
    "ball_stud": lambda: _cut(_fused(_rod(5, 30), _ball(11, (0, 0, 34))), _rod(2, 30, (-15, 0, 35), X)),
    "elbow": _elbow,
    "sphere": lambda: _ball(20),
    "torus": lambda: BRepPrimAPI_MakeTorus(25, 8).Shape(),
    "cone": lambda: _taper(15, 0, 35),
    "tube": lambda: _cut(_rod(15, 50), _rod(11, 50)),
    "hollow": lambda: _cut(_box((40, 40, 40)), _rod(10, 20, (20, 20, 10))),
    "two_bodies": lambda: _fused(_box((30, 20, 10)), _rod(8, 25, (50, 10, 0))),
}
PARTS: dict[str, Callable[[], Part]] = {
    name: cache(lambda model=model: tessellated(model())) for name, model in _MODELS.items()
}


def scanned(mesh, count=50_000, noise=2e-4, seed=0):
    """Points from all round a part or a mesh, with noise as a share of the diagonal."""
    if isinstance(mesh, Part):
        mesh = trimesh.Trimesh(mesh.points, mesh.triangles, process=False)
    points, _ = trimesh.sample.sample_surface(mesh, count, seed=seed)
    return np.array(points) + np.random.default_rng(seed).normal(scale=noise * mesh.scale, size=points.shape)
