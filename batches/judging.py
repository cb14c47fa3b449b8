"""How good a result is, as one number and as a picture."""

import base64
import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..blender.preview.picture import thumbnail
from ..comparison import Comparison, shares
from ..detectors.model import Model
from ..detectors.photo.result import Photo
from ..formats.capture import Capture
from ..formats.mesh_files import Patch
from ..formats.robots.result import RobotColliders
from ..proxies.animated.result import AnimatedSpheres
from ..proxies.asset import Asset
from ..proxies.billboards.cloud import BillboardCloud
from ..proxies.colliders.result import Colliders, placed_mesh
from ..proxies.lod.chain import Chain
from ..proxies.rigs.rig import Rig
from ..proxies.solids.solid import Solid
from ..proxies.spheres.surface import swept_surface
from ..proxies.tubes.result import Tubes

PICTURE_SIZE = (320, 160)
_MOST_POINTS = 1_000_000
Meshes = Iterable[tuple[Any, ...]]  # each starts with points and triangles


class Measure(NamedTuple):
    meaning: str
    error: Callable[[Any, Any], float]  # takes the result and what was read; 0 is best
    meshes: Callable[[Any], Meshes] = lambda _: ()  # what the picture shows beside the input


def _share(length: float, source: Asset) -> float:
    finite = source.points[np.isfinite(source.points).all(axis=1)]
    return length / (float(np.linalg.norm(np.ptp(finite, axis=0))) or 1.0)


def _unexplained(model: Model, capture: Capture) -> float:
    return float(shares(model, capture)[0]) if model.primitives else 1.0


def _least_unexplained(comparison: Comparison, _capture: Capture) -> float:
    return 1 - max(trial.explained for trial in comparison.trials)


def _unnamed(found: Model, _capture: Capture) -> float:
    named = [member for group in found.groups if group["kind"] != "unknown" for member in group["members"]]
    return 1 - float(np.isin(found.labels, named).mean())


def _unplaced(found: Model, _photograph: Any) -> float:
    placed = [member for group in found.groups if "center" not in group["assumed"] for member in group["members"]]
    return 1 - float(np.isin(found.labels, placed).mean())


def _free_form(solid: Solid, _capture: Capture) -> float:
    if not solid.faces:
        return 1.0
    guessed = [face.inferred or face.kind == "free_form" for face in solid.faces]
    return float(np.average(guessed, weights=solid.face_areas))


def _faces(solid: Solid) -> Meshes:
    face_of = solid.face_of_triangle
    for number in range(len(solid.faces)):
        used, corners = np.unique(solid.triangles[face_of == number], return_inverse=True)
        yield solid.vertices[used], corners.reshape(-1, 3)


def _level_error(chain: Chain, source: Asset) -> float:
    return _share(max(level.max_error for level in chain.levels), source)


def _last_level(chain: Chain) -> Meshes:
    return [(chain.levels[-1].asset.points, chain.levels[-1].asset.triangles)]


def _quads(cloud: BillboardCloud) -> Meshes:
    asset = cloud.asset
    return [(corners, asset.triangles[:2]) for corners in asset.points.reshape(-1, 4, 3)]


def _overshoot(result: Colliders, _source: Any) -> float:
    if not result.shapes:
        return 1.0
    if result.options.get("inside"):
        return 1 - result.volume / result.source_volume
    return _share(result.overshoot, result.source)


def _sphere_error(result: Rig | AnimatedSpheres, _source: Asset) -> float:
    return _share(result.error if isinstance(result, Rig) else result.errors.max(), result.source)


def _tubes(found: Tubes) -> Meshes:
    return [tube.mesh() for tube in found.tubes]


MEASURES = {
    "detect": Measure("the share of the input that is on no primitive", _unexplained),
    "solid": Measure("the share of its area that is inferred or free-form", _free_form, _faces),
    "lod": Measure("the largest error of any level, over the diagonal", _level_error, _last_level),
    "billboards": Measure(
        "the mean error, over the diagonal", lambda cloud, source: _share(cloud.mean_error, source), _quads
    ),
    "colliders": Measure("the overshoot, over the diagonal", _overshoot, lambda found: map(placed_mesh, found.shapes)),
    "rig": Measure(
        "the spheres' mean error, over the diagonal", _sphere_error, lambda rig: [swept_surface(rig.spheres, 12)]
    ),
    "tubes": Measure("the share of the input that no tube covers", lambda found, _: 1 - found.coverage, _tubes),
    "scene": Measure("the share of the input that is in no named element", _unnamed),
    "photo": Measure("the share of the picture that is on no plane, or on an assumed one", _unplaced),
    "compare": Measure("the share of the input that the best method leaves on no primitive", _least_unexplained),
}


def _thinned(model: Model, capture: Capture) -> tuple[Model, Capture]:
    """A large cloud may be on disk, and is not to be held whole."""
    rows = np.sort(np.random.default_rng(0).choice(capture.row_count, _MOST_POINTS, replace=False, shuffle=False))
    spacing = model.spacing * (capture.row_count / _MOST_POINTS) ** 0.5
    sample = Capture(capture.points[rows], viewpoint=capture.viewpoint)
    return replace(model, labels=model.labels[rows], spacing=spacing), sample


def judged(command: str, result: Any, source: Any) -> tuple[float, str]:
    """Its error, from 0 to 1, and its picture, as a JPEG in base 64."""
    if isinstance(result, Photo):
        return _unplaced(result, source), _encoded(_beside_its_faces(result))
    if isinstance(result, RobotColliders):
        result = result.at_rest()
        source = result.source
    if isinstance(result, Model) and source.faces is None and source.row_count > _MOST_POINTS:
        result, source = _thinned(result, source)
    measure = MEASURES[command]
    error = float(np.clip(np.nan_to_num(measure.error(result, source), nan=1.0), 0, 1))
    if isinstance(source, Asset):
        source = Capture(source.points, source.triangles if len(source.triangles) else None, up=source.up)
    model = result if isinstance(result, Model) else Model([], np.full(source.row_count, -1, np.int32), up=source.up)
    patches = [Patch("", mesh[0], mesh[1], None) for mesh in measure.meshes(result)]
    return error, _encoded(thumbnail(model, source, patches, PICTURE_SIZE))


def _beside_its_faces(found: Photo) -> Any:
    """Each plane has the colour of its normal."""
    from PIL import Image, ImageOps

    normals = np.array([*(plane.parameters["normal"] for plane in found.primitives), [-1, -1, -1]])
    half = PICTURE_SIZE[0] // 2, PICTURE_SIZE[1]
    pictures: Any = found.picture, (160 + 90 * normals).astype(np.uint8)[found.labels]
    return np.hstack([np.asarray(ImageOps.pad(Image.fromarray(one), half)) for one in pictures])


def _encoded(picture: Any) -> str:
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(picture).save(stream, "JPEG", quality=80, optimize=True)
    return base64.b64encode(stream.getvalue()).decode()
