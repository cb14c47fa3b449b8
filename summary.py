"""What a command prints about its result."""

import math
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.box import SIMPLE_HEAD
from rich.console import Group
from rich.table import Column, Table

from .comparison import Comparison
from .detectors.model import Model, Primitive
from .detectors.photo.result import Photo
from .detectors.sequences.placing import Placing
from .detectors.structure.elements import Item, Room
from .detectors.structure.result import Scene
from .formats.capture import Capture
from .formats.robots.result import RobotColliders
from .options import KINDS, METRES
from .proxies.animated.result import AnimatedSpheres
from .proxies.asset import Asset
from .proxies.billboards.cloud import BillboardCloud
from .proxies.colliders.result import Colliders
from .proxies.lod.chain import Chain
from .proxies.rigs.rig import Rig
from .proxies.solids.solid import Solid
from .proxies.tubes.result import Tubes
from .terminal import printable

if TYPE_CHECKING:
    from .commands.train import Training

_LISTED = 20


def detection_summary(model: Model, capture: Capture) -> Group:
    """The largest primitives, then the figures of the whole result."""
    labelled = "points" if capture.faces is None else "triangles"
    if not model.primitives:
        return Group(_figures(model, labelled))
    return Group(_largest(model.primitives, labelled), _figures(model, labelled))


def alignment_summary(found: Placing) -> Table:
    rows = {"Status": found.status, "Overlap": f"{found.overlap:.0%}", "Conflict": f"{found.conflict:.1%}"}
    if found.transform is not None:
        rows["RMS error"], rows["Matches"] = f"{found.rms_error:.3g}", f"{len(found.matches):,} pairs of primitives"
        rows["Transform"] = "\n".join(" ".join(f"{value:15.6f}" for value in row) for row in found.transform)
    return grid(rows)


def solid_summary(solid: Solid, _capture: Capture) -> Table:
    kinds = Counter(face.kind.replace("_", " ") for face in solid.faces)
    return grid(
        {
            "Faces": ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common()) or "none",
            "Inferred": f"{sum(face.inferred for face in solid.faces):,} faces",
            "Wireframe": f"{len(solid.edges):,} edges, {len(solid.junctions):,} junctions",
            "Mesh": f"{len(solid.polygons):,} polygons, {len(solid.vertices):,} vertices",
            "Volume": "none: it is open" if solid.volume is None else f"{solid.volume:.6g}",
            "History": f"{len(solid.history['steps']):,} steps" if solid.history else f"none: {solid.no_history}",
            "Units": _unit_name(solid.model.units),
        }
    )


def billboards_summary(cloud: BillboardCloud, source: Asset) -> Table:
    side, diagonal = len(cloud.atlas.colors), np.linalg.norm(np.ptp(source.points, axis=0))
    rows = {
        "Billboards": f"{len(cloud.billboards)}, in an atlas of {side} x {side}",
        "Error": f"{cloud.mean_error:.3g} on average, {cloud.max_error:.3g} at most",
        "Source": f"{len(source.triangles):,} triangles, diagonal {diagonal:.3g}",
        "Units": _unit_name(source.units),
    }
    return grid(rows)


def lod_summary(chain: Chain, source: Asset) -> Group:
    measures = ("Level", "Triangles", "Mean error", "Largest error", "From distance", "Screen size")
    table = Table(*(Column(name, justify="right") for name in measures), box=SIMPLE_HEAD, pad_edge=False)
    for number, level in enumerate(chain.levels):
        figures = (f"{figure:.3g}" for figure in (level.mean_error, level.max_error, level.distance, level.coverage))
        table.add_row(str(number), f"{len(level.asset.triangles):,}", *figures)
    size = f"{len(source.triangles):,} triangles, diagonal {np.linalg.norm(np.ptp(source.points, axis=0)):.3g}"
    return Group(table, grid({"Source": size, "Units": _unit_name(source.units)}))


def colliders_summary(result: Colliders | RobotColliders, _source: Any) -> Table | Group:
    if isinstance(result, RobotColliders):
        return Group(_links(result), colliders_summary(result.at_rest(), None))
    source = result.source
    return grid(
        {
            "Shapes": _shape_counts(result),
            "Overshoot": f"{result.overshoot:.3g}",
            "Volume": f"{result.volume:.3g}, where the source has {result.source_volume:.3g}",
            "Units": _unit_name(source.units),
        }
    )


def _links(result: RobotColliders) -> Table:
    measures = (Column(name, justify="right") for name in ("Overshoot", "Volume", "Source's"))
    table = Table("Link", "Shapes", *measures, box=SIMPLE_HEAD, pad_edge=False)
    for name, link in result.links.items():
        figures = (f"{figure:.3g}" for figure in (link.overshoot, link.volume, link.source_volume))
        table.add_row(printable(name), _shape_counts(link), *figures)
    return table


def _shape_counts(result: Colliders) -> str:
    kinds = Counter(shape["kind"] for shape in result.shapes)
    return ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or "none"


def _animated_summary(result: AnimatedSpheres) -> Table:
    spheres, diagonal = result.spheres, np.linalg.norm(np.ptp(result.source.points, axis=0))
    rows = {
        "Spheres": f"{len(spheres.radii)}, {len(spheres.edges)} edges, {len(spheres.triangles)} triangles",
        "Frames": f"{len(result.times):,}, of {len(result.clips)} clip{'s' * (len(result.clips) > 1)}",
        "Error": f"{result.errors.mean():.3g} on average, {result.errors.max():.3g} at worst, diagonal {diagonal:.3g}",
        "Units": _unit_name(result.source.units),
    }
    return grid(rows)


def rig_summary(rig: Rig | AnimatedSpheres, source: Asset) -> Table:
    if isinstance(rig, AnimatedSpheres):
        return _animated_summary(rig)
    spheres, names = rig.spheres, rig.skeleton.names
    mirrored = "" if spheres.twins is None else ", mirrored"
    rows = {
        "Spheres": f"{len(spheres.radii)}, {len(spheres.edges)} edges, {len(spheres.triangles)} triangles{mirrored}",
        "Error": f"{rig.error:.3g} on average, diagonal {np.linalg.norm(np.ptp(source.points, axis=0)):.3g}",
        "Bones": f"{len(names)}, of which {sum(name.endswith(('.L', '.R')) for name in names)} are left or right",
        "Weights": f"for {len(rig.weights):,} points" if len(rig.weights) else "none: a cloud has no surface",
        "Units": _unit_name(source.units),
    }
    return grid(rows)


def tubes_summary(found: Tubes, _capture: Capture) -> Table:
    tubes = found.tubes
    return grid(
        {
            "Tubes": f"{len(tubes)}, with {sum(len(tube.points) for tube in tubes)} control points",
            "Branches": str(sum(tube.parent is not None for tube in tubes)),
            "Length": f"{sum(tube.length for tube in tubes):.4g}",
            "Covered": f"{found.coverage:.0%}",
            "Units": _unit_name(found.units),
        }
    )


def scene_summary(found: Scene, _capture: Capture) -> Table:
    elements, frame = found.elements(), found.frame

    def counted(of_items: bool) -> str:
        kinds = Counter(one.kind for one in elements if isinstance(one, Item) == of_items)
        return printable(", ".join(f"{kind} {count:,}" for kind, count in kinds.items())) or "none"

    def marked(name: str) -> str:
        return " (assumed)" * (name in frame.assumed)

    rooms = {
        printable(room.label): f"{room.area:.2f} m2, {room.size[2]:.2f} m high, {len(room.sides)} sides"
        + f", of which {len(room.open_sides)} open" * bool(room.open_sides)
        for room in elements
        if isinstance(room, Room)
    }
    rows = {
        "Structure": counted(False),
        "Objects": counted(True),
        "Up": " ".join(f"{value + 0.0:.4g}" for value in frame.axes[2].round(4)) + marked("up"),
        "One metre": f"{frame.metre:.6g}{marked('metre')}",
    }
    return grid(dict(list(rooms.items())[:_LISTED]) | rows)


def training_summary(training: "Training", sheet: Path) -> Table:
    rows = {
        "Frames": f"{training.frames:,}",
        "Primitives": f"{len(training.model.primitives.biases):,}, drawn in {printable(str(sheet))}",
        "Steps": f"{training.steps:,}" + (" (resumed)" if training.resumed else ""),
    }
    return grid(rows)


def photo_summary(found: Photo, _photograph: Any) -> Table:
    camera, kinds = found.camera, Counter(group["kind"] for group in found.groups)

    def marked(name: str) -> str:
        return " (assumed)" * (name in camera.assumed)

    across = math.degrees(2 * math.atan(camera.size[0] / 2 / camera.focal))
    pitch, roll = np.degrees(
        [math.asin(camera.rotation[2, 2]), math.atan2(camera.rotation[0, 2], -camera.rotation[1, 2])]
    )
    boxes = {
        f"Box {number}": " x ".join(f"{side:.3g}" for side in box["size"])
        + f", confidence {box['confidence']:.2f}"
        + " (partly assumed)" * bool(box["assumed"])
        for number, box in enumerate((group for group in found.groups if group["kind"] == "box"), 1)
    }
    rows = {
        "Found": ", ".join(f"{kind} {count}" for kind, count in kinds.items()) or "no room",
        "Lines": f"{len(found.lines):,}, with {len(found.junctions):,} junctions",
        "Focal length": f"{camera.focal:.0f} pixels, {across:.1f} deg across{marked('focal')}",
        "Rotation": f"pitch {pitch:.1f} deg, roll {roll:.1f} deg{marked('rotation')}",
        "Camera height": f"{camera.position[2]:.4g}{marked('position')}",
        "Units": _unit_name(found.units),
    }
    return grid(boxes | rows)


def comparison_summary(comparison: Comparison, _capture: Capture) -> Table:
    measures = ("Count", "Explained", "RMS error", "Hausdorff", "Seconds")
    table = Table("Method", *(Column(name, justify="right") for name in measures), box=SIMPLE_HEAD, pad_edge=False)
    for trial in comparison.trials:
        errors = ("-" if error is None else f"{error:.3g}" for error in (trial.rms_error, trial.hausdorff))
        table.add_row(trial.method, f"{trial.count:,}", f"{trial.explained:.1%}", *errors, f"{trial.seconds:.2f}")
    return table


def _largest(primitives: list[Primitive], labelled: str) -> Table:
    label, support, error = (Column(name, justify="right") for name in ("Label", labelled.title(), "RMS error"))
    table = Table(label, "Kind", support, error, "Dimensions", box=SIMPLE_HEAD, pad_edge=False)
    for index, one in enumerate(primitives[:_LISTED]):
        table.add_row(str(index), one.kind, f"{one.support:,}", f"{one.rms_error:.3g}", _dimensions(one))
    if len(primitives) > _LISTED:
        table.add_row("", f"{len(primitives) - _LISTED:,} more")
    return table


def _dimensions(primitive: Primitive) -> str:
    """Its radii, or its parameters that are single numbers, or else the sides of its extent."""
    if radii := primitive.parameters.get("radii"):
        return "radii " + ", ".join(f"{radius:.4g}" for radius in radii)
    numbers = [
        f"{name.replace('_', ' ')} " + (f"{math.degrees(value):.1f} deg" if name.endswith("angle") else f"{value:.4g}")
        for name, value in primitive.parameters.items()
        if isinstance(value, float)
    ]
    return ", ".join(numbers) or " x ".join(f"{side:.4g}" for side in np.ptp(primitive.extent.bounds, axis=1))


def _figures(model: Model, labelled: str) -> Table:
    kinds = Counter(primitive.kind for primitive in model.primitives)
    total, assigned = len(model.labels), np.count_nonzero(model.labels >= 0)
    rows = {
        "Found": ", ".join(f"{kind} {kinds[kind]:,}" for kind in KINDS if kinds[kind]) or "nothing",
        "Assigned": f"{assigned:,} of {total:,} {labelled} ({assigned / max(total, 1):.0%})",
        "Tolerance": f"{model.tolerance:.3g} ({'as given' if model.options.get('tolerance') else 'chosen'})",
        "Noise": f"{model.noise:.3g}",
        "Units": _unit_name(model.units),
        "Up": model.up or "not stated (set it with --up)",
    }
    if model.poses:
        statuses = Counter(one["status"] for one in model.poses)
        rows["Frames"] = ", ".join(f"{status} {count:,}" for status, count in statuses.items())
    if model.relations:
        relations = Counter(one["kind"].replace("_", " ") for one in model.relations)
        exact = " (exact)" if model.options.get("regularize") else ""
        rows["Relations"] = ", ".join(f"{kind} {count:,}" for kind, count in relations.most_common()) + exact
    if model.groups:
        groups = Counter(f"{one.get('layout', '')} {one['kind']}".replace("_", " ").strip() for one in model.groups)
        rows["Groups"] = ", ".join(f"{kind} {count:,}" for kind, count in groups.most_common())
    if model.dimensions:
        rows |= _dimension_figures(model.dimensions)
    if model.alignment:
        rows["Aligned"] = "on its main plane, in objects and exports"
    if model.crs:
        rows["CRS"] = printable(model.crs.split('"')[1] if '["' in model.crs else model.crs)  # WKT starts with a name
    return grid(rows)


def _dimension_figures(dimensions: list[dict[str, Any]]) -> dict[str, str]:
    forms = ("flatness", "cylindricity")
    marks = Counter(one["status"] for one in dimensions if one["kind"] not in forms)
    rows = {"Dimensions": ", ".join(f"{mark} {count:,}" for mark, count in marks.most_common()) or "none"}
    for form in forms:
        if entries := [one for one in dimensions if one["kind"] == form]:
            worst = max(entries, key=lambda one: one["value"])
            rows[form.title()] = f"{worst['value']:.3g} at worst (label {worst['members'][0]})"
    return rows


def grid(rows: dict[str, str]) -> Table:
    table = Table.grid(Column(style="bold"), Column(), padding=(0, 2))
    for row in rows.items():
        table.add_row(*row)
    return table


def _unit_name(metres: float | None) -> str:
    if metres is None:
        return "not stated (set them with --units)"
    return next((name for name, size in METRES.items() if math.isclose(size, metres, rel_tol=1e-7)), f"{metres:g} m")
