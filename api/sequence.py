"""A sequence of depth frames or scans, as one model that is updated frame by frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..detectors.detail.sampling import unbuilt_tree
from ..detectors.editing.source import Source
from ..detectors.model import Model
from ..detectors.points import typical_tolerance
from ..detectors.reporter import reporting
from ..detectors.sequences.fusion import Fusion
from ..detectors.sequences.placing import AMBIGUOUS, FIRST, GIVEN, LOST, UNDERDETERMINED, Placing
from ..detectors.sequences.registering import judge, register
from ..detectors.sequences.views import View, view_of
from ..detectors.upright import upright
from ..errors import PrimitivaError
from ..formats import pictures
from ..formats.capture import Capture
from ..formats.folders import FrameFiles, read_folder
from ..formats.poses import checked_pose
from ..options import AXES, FOLDER, READING, picked
from ..progress import Progress, silent
from .detecting import detection_settings, recorded, searched, with_structure
from .paths import AnyPath, checked_path
from .reading import READS, checked_capture, read

_DOUBTFUL = 0.15  # a given pose with more conflict than this is probably wrong
_NAMED = 3  # frames in a warning


@dataclass
class Frame(Placing):
    """What became of one frame."""

    name: str = ""
    ids: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32), repr=False)  # for each point, or -1


class Sequence:
    """Takes one frame at a time, and has the model and the poses so far. The options are those of `detect`."""

    def __init__(self, **options: Any) -> None:
        self._settings, self._fusion = detection_settings(options), Fusion()
        self._placings: list[tuple[str, Placing]] = []
        self._latest = np.eye(4)
        self._first: Model | None = None  # its noise, units, up axis and coordinate system are the sequence's

    def add(
        self, frame: ArrayLike | Capture | AnyPath, pose: ArrayLike | None = None, *, name: str | None = None
    ) -> Frame:
        """Fuse a frame. `pose` takes its points to the model's coordinates; without one, it is registered.

        A frame that is lost or ambiguous changes nothing but the list of poses.
        """
        given = None if pose is None else checked_pose(pose)
        reading = {} if isinstance(frame, Capture) else picked(READING, self._settings)
        settings = self._settings | dict.fromkeys(option.name for option in READING) | reading
        capture = checked_capture(frame, None, None, settings)
        name = name or (Path(capture.path).name if capture.path else str(len(self._placings)))
        if self._first and capture.units and self._first.units not in (None, capture.units):
            raise PrimitivaError(f"Cannot add frame {name}: its unit is {capture.units:g} m, unlike that of the first")
        model, view = surveyed(capture, settings)
        with reporting(settings["threads"], silent):
            placing = self._placed(view, given) if view else Placing(LOST)
            ids = np.full(len(model.primitives) + 1, -1, np.int32)
            if view and placing.transform is not None:
                ids, self._latest = self._fusion.add(view, model, placing.transform), placing.transform
                self._first = self._first or self._described(model, placing.transform)
        self._placings.append((name, replace(placing, matches=[], candidates=[])))
        for stale in ("_fused", "model"):
            vars(self).pop(stale, None)
        return Frame(**vars(placing), name=name, ids=ids.take(model.labels))

    def _placed(self, view: View, given: NDArray[np.float64] | None) -> Placing:
        if (known := self._fusion.view) is None:
            return Placing(FIRST, np.eye(4)) if given is None else Placing(GIVEN, given)
        return register(view, known, self._latest) if given is None else judge(view, known, given)

    def _described(self, first: Model, pose: NDArray[np.float64]) -> Model:
        up = self._settings["up"] or first.up
        if up and not self._settings["up"]:
            way = pose[:3, :3] @ upright(up)[:, 2]
            up = max(AXES, key=lambda axis: upright(axis)[:, 2] @ way)
        return Model([], np.empty(0, np.int32), first.noise, units=first.units, up=up, crs=first.crs)

    @property
    def poses(self) -> list[NDArray[np.float64] | None]:
        """For each frame, the 4 x 4 from its coordinates to the model's, or None if it was left out."""
        return [placing.transform for _, placing in self._placings]

    @property
    def capture(self) -> Capture:
        """The fused points, which the model's labels are of."""
        return self._fused[1]

    @cached_property
    def model(self) -> Model:
        """As it stands, with its relations and groups. Later frames do not change a model that was given out."""
        (model, capture), settings = self._fused, self._settings
        poses = [{"name": name, **placing.to_dict()} for name, placing in self._placings]
        poses = [{key: value for key, value in pose.items() if key not in ("matches", "candidates")} for pose in poses]
        model = replace(model, poses=poses, options=recorded(settings), warnings=list(capture.warnings))
        if not model.primitives:
            model.warnings.append("Nothing found: no frame has points that lie together on one surface")
        model.tree = unbuilt_tree(model, capture.points, None)
        return with_structure(model.at(settings["count"]) if settings["count"] else model, capture, settings, silent)

    @cached_property
    def _fused(self) -> tuple[Model, Capture]:
        first, view, warnings = self._first, self._fusion.view, _warnings(self._placings)
        if first is None or view is None:
            return Model([], np.empty(0, np.int32)), Capture(np.empty((0, 3)), warnings=warnings)
        with reporting(self._settings["threads"], silent):
            primitives, surfels = self._fusion.described()
        model = replace(first, primitives=primitives, labels=surfels.owners, next_id=self._fusion.next_id)
        model.spacing, model.tolerance = view.pitch, typical_tolerance(primitives)
        colors = np.nan_to_num(surfels.colors, nan=128).round().astype(np.uint8)
        capture = Capture(surfels.points, units=first.units, up=first.up, crs=first.crs, warnings=warnings)
        capture.normals = surfels.normals if view.oriented else None
        capture.colors = None if np.isnan(surfels.colors).all() else colors
        return model, capture


def fuse(folder: AnyPath, *, progress: Progress | None = None, **options: Any) -> Sequence:
    """The sequence of a folder's frames, with the poses that it has. The options are those of `detect`."""
    settings, progress = detection_settings(options), progress or silent
    (frames, reading), sequence = _listed(folder, settings), Sequence(**options)
    placings: dict[int, tuple[str, Placing]] = {}

    def add(place: int, stage: str) -> None:
        progress(len(placings) / len(frames), stage)
        capture, pose = _read_frame(frames[place], reading), frames[place].pose
        is_georeferenced = capture.crs and pose is None and not settings["ignore_poses"]
        sequence.add(capture, np.eye(4) if is_georeferenced else pose)
        placings[place] = sequence._placings[-1]

    # Only a frame with a pose can put the model in the poses' coordinates, so those before it are tracked backwards.
    start = next((place for place, files in enumerate(frames) if files.pose is not None), 0)
    order = [*range(start, -1, -1), *range(start + 1, len(frames))]
    for place in order:
        add(place, f"Frame {place + 1} of {len(frames)}")
    left_out = [placings[place][1].transform is None for place in order]
    if all(left_out):
        raise PrimitivaError(f"Cannot read {folder}: none of its frames has enough points")
    for step, place in enumerate(order):
        if left_out[step] and not all(left_out[step:]):  # later frames may have bridged the gap
            add(place, f"Frame {place + 1} again")
    sequence._placings = [placings[place] for place in range(len(frames))]
    return sequence


def units_of(folder: Path, **options: Any) -> float | None:
    frames, reading = _listed(folder, detection_settings(options))
    return read(frames[0].path, **reading).units


def _listed(folder: AnyPath, settings: dict[str, Any]) -> tuple[list[FrameFiles], dict[str, Any]]:
    """The frames, and the options that each is read with."""
    if settings["color"]:
        raise PrimitivaError("color names one picture; the frames of a folder find their own, by name")
    found = read_folder(checked_path(folder), READS, settings["poses"], bool(settings["ignore_poses"]))
    reading = picked([option for option in READING if option not in FOLDER], settings)
    implied = {"units": settings["units"]} if settings["units"] else {"depth_scale": found.depth_scale}
    return found.frames, implied | reading


def _read_frame(files: FrameFiles, reading: dict[str, Any]) -> Capture:
    capture = read(files.path, **reading)
    if files.color and capture.camera:
        pixels = pictures.read_color(files.color)
        if pixels.shape[:2] == (capture.camera.height, capture.camera.width):  # else it is from another camera
            capture.colors = pixels.reshape(-1, 3)[slice(None) if capture.rows is None else capture.rows]
    return capture


def surveyed(capture: Capture, settings: dict[str, Any]) -> tuple[Model, View | None]:
    """The primitives of one frame, and its view, unless it has too few points."""
    model = searched(capture, settings | {"up": capture.up, "count": None}, silent)
    model = replace(model, units=capture.units, up=capture.up, crs=capture.crs)
    source = Source(capture.points, capture.faces, capture.normals, capture.viewpoint)
    with reporting(settings["threads"], silent):
        return model, view_of(source, model, capture.colors, capture.camera is not None)


def _warnings(placings: list[tuple[str, Placing]]) -> list[str]:
    faults = {
        "Tracking was lost, and these frames are left out": lambda one: one.status == LOST,
        "These frames fit in several poses, and are left out": lambda one: one.status == AMBIGUOUS,
        "Nothing fixes one of the motions of these frames, so their poses may be off": (
            lambda one: one.status == UNDERDETERMINED
        ),
        "The given poses of these frames contradict the frames before them; check that they are camera-to-world, "
        "and the intrinsics and units, or ignore the poses": lambda one: (
            one.status == GIVEN and one.conflict > _DOUBTFUL
        ),
    }
    found = {text: [name for name, one in placings if applies(one)] for text, applies in faults.items()}
    return [
        f"{text}: {', '.join(names[:_NAMED])}{f' and {len(names) - _NAMED} more' * (len(names) > _NAMED)}"
        for text, names in found.items()
        if names
    ]
