"""A depth camera's intrinsics, from numbers or from the calibration files of Open3D, OpenCV, ROS and data sets."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ..detectors.depth.camera import Camera
from ..errors import PrimitivaError
from . import markup
from .text import NUMBER, read_text

_SUFFIXES = (".json", ".txt", ".xml", ".yaml", ".yml")
_FILE_NAME = re.compile(r"intrinsic|calib|camera|^cam|^k$", re.IGNORECASE)
_MATRIX_NAME = re.compile(r"intrinsic|camera_?matrix|(^|[\W_])k($|[\W_])|^$")
_OF_DEPTH, _OF_COLOR = re.compile(r"depth|(^|[\W_])ir($|[\W_])"), re.compile(r"rgb(?!-?d)|colou?r")
_KEYS = (("fx", "fl_x"), ("fy", "fl_y"), ("cx", "ppx"), ("cy", "ppy"))
_LARGEST_FILE, _MOST_ENTRIES = 1 << 20, 20_000
_HOW = "give intrinsics: fx, fy, cx and cy in pixels, or a calibration file"

Entries = dict[str, list[float]]  # numbers, by the keys that lead to them, joined by dots


class Calibration(NamedTuple):
    numbers: tuple[float, ...]  # fx, fy, cx, cy
    size: tuple[float, float] | None = None  # the width and height that they were measured at
    depth_scale: float | None = None

    def camera(self, width: int, height: int) -> Camera:
        """For an image of this size, which may be a scaled copy of the calibrated one."""
        (fx, fy, cx, cy), (across, down) = self.numbers, self.size or (width, height)
        zoom = width / across
        if abs(zoom * down - height) > 1:
            raise PrimitivaError(f"it has {width} x {height} pixels, but its calibration is for {across:g} x {down:g}")
        if zoom != 1:
            fx, fy, cx, cy = zoom * fx, zoom * fy, zoom * (cx + 0.5) - 0.5, zoom * (cy + 0.5) - 0.5
        if not (width / 50 < min(fx, fy) and -width < cx < 2 * width and -height < cy < 2 * height):
            found = f"fx {fx:g}, fy {fy:g}, cx {cx:g}, cy {cy:g}"
            raise PrimitivaError(f"the intrinsics {found} do not suit {width} x {height} pixels; they are in pixels")
        return Camera(width, height, fx, fy, cx, cy)


def calibration_of(given: Any) -> Calibration:
    """From a camera, four numbers, a matrix, either as text, or the path of a file."""
    if isinstance(given, Camera):
        return Calibration((given.fx, given.fy, given.cx, given.cy), (given.width, given.height))
    if isinstance(given, os.PathLike) or (isinstance(given, str) and not _numbers_in(given)):
        return _read(Path(given))
    with suppress(TypeError, ValueError, OverflowError):
        if numbers := _pinhole(
            _numbers_in(given) if isinstance(given, str) else np.ravel(given).astype(float).tolist()
        ):
            return Calibration(numbers)
    raise PrimitivaError(f"intrinsics must be fx, fy, cx and cy, a 3 x 3 matrix or a file, not {given!r:.60}")


def calibration_places(image: Path) -> list[list[Path]]:
    """The files of the image's own name; then the calibrations in its folder; then those in the folder above."""
    folder = image.absolute().parent
    own = [image.with_suffix(suffix) for suffix in _SUFFIXES]
    # Data sets keep their frames in depth/, beside the calibration. Any other parent may be about another camera.
    above = [folder.parent, folder.parent / "intrinsic"] if "depth" in folder.name.lower() else []
    return [own, *map(_named_as_calibrations, (folder, *above))]


def calibration_beside(image: Path) -> Calibration:
    if found := calibration_found(image):
        return found
    raise PrimitivaError(
        f"a depth image needs its camera, and no calibration file is beside it; {_HOW}, "
        "and depth_scale unless whole values are millimetres"
    )


def calibration_found(image: Path) -> Calibration | None:
    """From the first of its places that has one."""
    for paths in calibration_places(image):
        found: dict[Calibration, str] = {}
        for path in paths:
            with suppress(PrimitivaError):
                found[_read(path)] = path.name
        if len(best := _of_depth_camera({name.lower(): one for one, name in found.items()})) > 1:
            raise PrimitivaError(f"the calibrations {' and '.join(list(found.values())[:2])} beside it differ; {_HOW}")
        if best:
            return best[0]
    return None


def _named_as_calibrations(folder: Path) -> list[Path]:
    with suppress(OSError):
        names = (name for name in os.listdir(folder) if name.lower().endswith(_SUFFIXES))  # noqa: PTH208
        return [folder / name for name in sorted(names) if _FILE_NAME.search(name.rpartition(".")[0])]
    return []


def _of_depth_camera(by_name: dict[str, Any]) -> list[Any]:
    """Those that are named for depth, or else those not named for colour, or else all."""
    depth = [one for name, one in by_name.items() if _OF_DEPTH.search(name)]
    return depth or [one for name, one in by_name.items() if not _OF_COLOR.search(name)] or list(by_name.values())


def _read(path: Path) -> Calibration:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            raise PrimitivaError("there is no such file, or it is larger than 1 MB")
        return _calibration_in(dict(islice(_entries(_document(path), ""), _MOST_ENTRIES)))
    except (PrimitivaError, OSError, ValueError, RecursionError) as error:
        raise PrimitivaError(f"the calibration {path}: {' '.join(str(error).split()):.200}") from error


def _document(path: Path) -> Any:
    if path.suffix.lower() == ".xml":
        return _as_plain(markup.root_of(markup.parse(path)))
    text = read_text(path)
    if path.suffix.lower() == ".json":
        return json.loads(text, parse_int=float)
    text = re.sub(r"(?m)^%.*|#.*", "", text)  # OpenCV's first line is no YAML
    if _numbers_in(text):
        return text
    import yaml

    try:  # this loader makes only text, lists and dictionaries
        return yaml.load(re.sub(r"[ \t]*=[ \t]*", ": ", text), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise PrimitivaError("it is neither a matrix nor YAML") from error


def _as_plain(element: Element) -> Any:
    return {child.tag: _as_plain(child) for child in element if isinstance(child.tag, str)} or element.text


def _entries(node: Any, name: str) -> Iterator[tuple[str, list[float]]]:
    if isinstance(node, dict):
        yield name, []
        for key, value in node.items():
            yield from _entries(value, f"{name}.{key}".lower())
    elif isinstance(node, list):
        rows = (row if isinstance(row, list) else [row] for row in node[:17])
        yield name, _numbers_in(" ".join(str(one) for row in rows for one in row[:5] if isinstance(one, str | float)))
    else:
        yield name, _numbers_in(str(node))


def _numbers_in(text: str) -> list[float]:
    """All of its words, or none if one is no number."""
    words = re.sub(r"[,;\[\]()]", " ", text).split()
    return [float(word) for word in words] if all(map(NUMBER.fullmatch, words)) else []


def _calibration_in(entries: Entries) -> Calibration:
    cameras = {name: _pinhole(numbers) for name, numbers in entries.items() if _MATRIX_NAME.search(name)}
    for owner in {name.rpartition(".")[0] for name in entries if name.endswith(_KEYS[0])}:
        cameras[f"{owner}."] = _pinhole(
            [n for keys in _KEYS for key in keys for n in entries.get(f"{owner}.{key}", ())]
        )
    found = _of_depth_camera({name: (name, numbers) for name, numbers in sorted(cameras.items()) if numbers})
    if len({numbers for _, numbers in found}) != 1:
        raise PrimitivaError("it holds several cameras" if found else "it holds no camera matrix, nor fx, fy, cx, cy")
    name, numbers = found[0]
    width, height = (
        _near(entries, name, "width", "image_width", "w"),
        _near(entries, name, "height", "image_height", "h"),
    )
    scale = _near(entries, name, "depth_scale", "depthmapfactor", "png_depth_scale")
    return Calibration(numbers, (width, height) if width and height else None, scale)


def _near(entries: Entries, name: str, *keys: str) -> float | None:
    """The positive number under one of the keys, beside the named entry or further out."""
    while name:
        name = name.rpartition(".")[0]
        for numbers in (entries.get(f"{name}.{key}", []) for key in keys):
            if len(numbers) == 1 and 0 < numbers[0] < np.inf:
                return numbers[0]
    return None


def _pinhole(numbers: list[float]) -> tuple[float, ...] | None:
    """fx, fy, cx and cy, from these four or from a matrix of 3 x 3, 3 x 4 or 4 x 4, by rows or by columns."""
    if not np.isfinite(numbers).all() or len(numbers) not in (4, 9, 12, 16):
        return None
    if len(numbers) == 4:
        return tuple(numbers)
    square = np.reshape(numbers, (-1, 3 if len(numbers) == 9 else 4))[:3, :3]
    for (fx, skew, cx), (zero, fy, cy), last in (square.tolist(), square.T.tolist()):
        if last == [0, 0, 1] and zero == 0 and abs(skew) < 0.01 * fx and fx > 1:
            return fx, fy, cx, cy
    return None
