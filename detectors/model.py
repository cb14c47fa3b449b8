"""The result of a detection, in the input's own coordinates. Needs numpy only."""

import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import PrimitivaError
from ..files import replacing
from ..options import Option
from ..progress import Progress, silent

FORMAT = "primitiva"
VERSION = 1
_TREE = "tree_"  # starts the names of the tree's arrays in the .npz
_STRUCTURE, _DEFERRED = ("relations", "groups"), "_structured"
_COUNT = Option("count", int, None, "The number of primitives", minimum=1)


@dataclass
class Extent:
    """The part of a surface that was seen, as surface coordinates (u, v) in a frame.

    On a plane, u and v run along the frame's x and y. On the other kinds u is the angle about z, from x
    towards y, and v is the height along z (cylinder, cone), the latitude (sphere), or the angle round the
    tube from its outer equator towards z (torus). An ellipsoid has those of the unit sphere that its radii
    stretch. A closed direction spans exactly 2 pi.
    """

    origin: list[float]  # the centre; for a cylinder or cone, on the axis at half height
    axes: list[list[float]]  # right-handed rows x, y, z; z is the normal or the axis
    loops: list[list[list[float]]]  # of (u, v): outlines run anticlockwise, holes clockwise

    @property
    def bounds(self) -> NDArray[np.float64]:
        """[[u_min, u_max], [v_min, v_max]]"""
        corners = np.concatenate(self.loops)
        return np.column_stack([corners.min(axis=0), corners.max(axis=0)])


@dataclass
class Primitive:
    """One connected piece of one surface."""

    id: int
    kind: str
    parameters: dict[str, Any]  # the kind's keys of the result format: numbers, and vectors as lists
    extent: Extent
    support: int  # input points, or faces, that carry its label
    rms_error: float = 0.0
    max_error: float = 0.0
    tolerance: float = 0.0  # how far from it points were accepted
    standard_errors: dict[str, float] = field(default_factory=dict)  # by parameter; radians for a direction
    hole: bool | None = None  # whether the material is outside a curved surface; None if unknown
    runner_up: str | None = None  # another kind that fits almost as well

    def to_dict(self) -> dict[str, Any]:
        rest = {name: value for name, value in vars(self).items() if name != "parameters"}
        return {"id": self.id, "kind": self.kind, **self.parameters, **rest, "extent": dict(vars(self.extent))}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Primitive":
        names = {item.name for item in fields(cls)}
        parameters = {key: value for key, value in data.items() if key not in names}
        rest = {key: value for key, value in data.items() if key in names}
        rest["extent"] = Extent(**rest["extent"])
        return cls(parameters=parameters, **rest)


@dataclass
class MergeTree:
    """How a detection's primitives, the leaves, merge two at a time until one is left.

    Until it is built it has no merges, but the points to find them from.
    """

    nodes: list[Primitive]  # the leaves, then the result of each merge, which has the id of its heavier part
    labels: NDArray[np.int32]  # the leaf of each input point or face, or -1
    merges: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 2), np.int32))  # indices into `nodes`
    points: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 3)))
    owners: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))  # the leaf of each of `points`
    areas: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))  # of the leaves

    @property
    def leaf_count(self) -> int:
        return len(self.nodes) - len(self.merges)

    def nodes_as_text(self) -> str:
        return json.dumps([node.to_dict() for node in self.nodes], allow_nan=False)

    @staticmethod
    def nodes_from_text(text: str | bytes) -> list[Primitive]:
        return [Primitive.from_dict(node) for node in json.loads(text)]


@dataclass
class Model:
    """Primitives, largest support first, and the label of each input point or face."""

    primitives: list[Primitive]
    labels: NDArray[np.int32]  # index into `primitives`, or -1
    noise: float = 0.0  # the typical standard deviation of points about their surface
    spacing: float = 0.0  # the typical distance between neighbouring points
    tolerance: float = 0.0  # as given, or the typical one that was chosen
    units: float | None = None  # metres in one unit
    up: str | None = None  # one of `options.AXES`
    crs: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # among them the reason for an empty result
    relations: list[dict[str, Any]] = field(default_factory=list)
    groups: list[dict[str, Any]] = field(default_factory=list)
    tree: MergeTree | None = field(default=None, repr=False, compare=False)  # shared by all levels of a detection
    dimensions: list[dict[str, Any]] = field(default_factory=list)  # of a regularized model
    alignment: list[list[float]] | None = None  # a rigid 4 x 4 transform, which objects and exports apply
    deleted: list[dict[str, Any]] = field(default_factory=list)  # primitives that a rerun must not bring back
    next_id: int = 0  # a new primitive's id is at least this, and above all that are in use
    poses: list[dict[str, Any]] = field(default_factory=list)  # of the frames of a sequence

    def defer_structure(self, structured: Callable[[], "Model"]) -> None:
        """Take the relations and groups from this function when one is first read."""
        del self.relations, self.groups
        vars(self)[_DEFERRED] = structured

    def __getstate__(self) -> dict[str, Any]:
        """Every field, with nothing left deferred."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    if not TYPE_CHECKING:  # which would take every misspelt name for valid

        def __getattr__(self, name: str) -> Any:
            if name not in _STRUCTURE or _DEFERRED not in vars(self):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            found = vars(self)[_DEFERRED]()
            vars(self).update({one: getattr(found, one) for one in _STRUCTURE if one not in vars(self)})
            vars(self).pop(_DEFERRED, None)
            return vars(self)[name]

    @property
    def transform(self) -> NDArray[np.float64]:
        """The alignment as a matrix for column vectors; the identity if there is none."""
        return np.eye(4) if self.alignment is None else np.array(self.alignment, np.float64)

    def aligned(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where the alignment takes points of the input. Their units and their up axis stay."""
        matrix = self.transform
        return np.asarray(points, np.float64) @ matrix[:3, :3].T + matrix[:3, 3]

    def at(self, count: int) -> "Model":
        """The same detection as `count` primitives, or as all that were found if they are fewer."""
        from .detail.levels import model_at

        if not (count := _COUNT.checked(count)):
            raise PrimitivaError("count must be given")
        if self.tree is None:
            raise PrimitivaError("This result has no merge tree; a saved one has it in the .npz beside it")
        if count < self.tree.leaf_count:
            self.build_tree()
        return model_at(self, self.tree, count)

    def build_tree(self, progress: Progress = silent) -> None:
        """Do now what `at` would do on first need. Afterwards it needs no numba."""
        if self.tree and len(self.tree.points):
            from .detail.building import build

            build(self.tree, self.options, progress)

    def to_dict(self) -> dict[str, Any]:
        """The result format: everything but the labels and the tree."""
        rest = {
            name: value for name, value in self.__getstate__().items() if name not in ("primitives", "labels", "tree")
        }
        return {"format": FORMAT, "version": VERSION, **rest, "primitives": [p.to_dict() for p in self.primitives]}

    @classmethod
    def from_dict(cls, data: dict[str, Any], labels: NDArray[np.int32]) -> "Model":
        rest = {item.name: data[item.name] for item in fields(cls) if item.name in data.keys() - {"primitives"}}
        return cls([Primitive.from_dict(one) for one in data["primitives"]], labels, **rest)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file, and the labels and the tree beside it, with `.npz` added to its name."""
        with replacing(Path(path)) as text, replacing(arrays_path(path)) as arrays:
            text.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")
            np.savez_compressed(arrays, **self.stored_arrays())

    def stored_arrays(self) -> dict[str, Any]:
        if self.tree is None:
            return {"labels": self.labels}
        arrays = vars(self.tree) | {"nodes": np.frombuffer(self.tree.nodes_as_text().encode(), np.uint8)}
        if np.array_equal(self.tree.labels, self.labels):
            del arrays["labels"]
        return {"labels": self.labels} | {_TREE + name: array for name, array in arrays.items()}

    def take_arrays(self, arrays: Mapping[str, Any]) -> None:
        self.labels = arrays["labels"]
        self.tree = _stored_tree(arrays, self.labels)


def arrays_path(path: str | PathLike[str]) -> Path:
    """Where the arrays of a saved result are. The whole name is kept, so that no `scan.npz` is overwritten."""
    return Path(f"{Path(path)}.npz")


def _stored_tree(arrays: Mapping[str, Any], labels: NDArray[np.int32]) -> MergeTree | None:
    stored = {name.removeprefix(_TREE): arrays[name] for name in arrays if name.startswith(_TREE)}
    if not stored:
        return None
    tree = MergeTree(**{"labels": labels, **stored, "nodes": MergeTree.nodes_from_text(stored["nodes"].tobytes())})
    leaves = np.arange(tree.leaf_count)
    if len(tree.points):  # kernels trust these to agree
        whole = np.array_equal(np.unique(tree.owners), leaves) and tree.points.shape == (len(tree.owners), 3)
        whole = whole and tree.areas.shape == leaves.shape
    else:
        whole = np.array_equal(np.sort(tree.merges, axis=None), np.arange(2 * len(leaves) - 2))
    if not whole or tree.labels.max(initial=-1) >= len(leaves):
        raise ValueError("its merge tree does not fit together")
    return tree


def load(path: str | PathLike[str]) -> Model:
    """Read what `Model.save` wrote. Without the `.npz` beside it, the labels are empty and there is no tree."""
    from .photo.result import Photo
    from .structure.result import Scene

    try:
        data = json.loads(Path(path).read_bytes())
        if data["format"] != FORMAT:
            raise PrimitivaError(f"{path} is not a Primitiva result")
        if data["version"] > VERSION:
            raise PrimitivaError(f"{path} has format version {data['version']}, which needs a newer Primitiva")
        made = Scene if "frame" in data else Photo if "camera" in data else Model
        model = made.from_dict(data, np.empty(0, np.int32))
        if arrays_path(path).exists():
            with arrays_path(path).open("rb") as stream, np.load(stream) as arrays:
                model.take_arrays(arrays)
        return model
    except OSError as error:
        raise PrimitivaError(f"Cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise PrimitivaError(f"{path} is not a whole Primitiva result: {error}") from error
