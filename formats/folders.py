"""A folder of depth images or scans: its frames in order, each with its colour image and its pose."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from . import depth_images, pictures
from .poses import Poses, read_trajectory
from .readers import READERS, reading

_PLAIN_TEXT = (".txt", ".csv", ".tsv")
_OF_DEPTH, _OF_COLOR = ("depth", "depths"), ("color", "colour", "rgb", "image", "images")
_OF_POSES = re.compile(r"pose|traj|odom|ground_?truth|extrinsic|\.log$|\.xf$", re.IGNORECASE)
_NO_FRAME = re.compile(r"intrinsic|calib|camera|readme|licen[cs]e|times|associat|^(rgb|depth|k)\.txt$", re.IGNORECASE)
_ROLES = re.compile(r"depth|colou?r|rgb|image|frame|pose|extrinsics?|[\W_]")
_NUMBER = re.compile(r"\d+\.\d{3,}|\d+")
_SAME_MOMENT = 0.04  # in seconds, between a depth image and its colour image
_TUM_SCALE = 5000.0


class FrameFiles(NamedTuple):
    path: Path
    color: Path | None
    pose: NDArray[np.float64] | None


class Folder(NamedTuple):
    frames: list[FrameFiles]
    depth_scale: float | None  # that its layout implies


def read_folder(folder: Path, suffixes: Collection[str], poses: str | None, ignore_poses: bool) -> Folder:
    """`poses` names a file of them, in place of those that are found."""
    with reading(folder):
        root, paths = _root(folder), _frames(folder, suffixes)
        colors = _colors(paths, _files(root, *_OF_COLOR))
        others = [path for path in _files(root, "pose", "poses") if path not in {*paths}]
    found = np.full((len(paths), 4, 4), np.nan) if ignore_poses else _poses(paths, others, poses)
    frames = [
        FrameFiles(path, color, pose if np.isfinite(pose).all() else None)
        for path, color, pose in zip(paths, colors, found, strict=True)
    ]
    is_tum = (root / "depth.txt").is_file() and "." in paths[0].stem
    return Folder(frames, _TUM_SCALE if is_tum else None)


def inputs_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files that no output may replace."""
    with reading(folder):
        return _frames(folder, suffixes) + list(filter(_holds_poses, _files(_root(folder), "pose", "poses")))


def pairs_under(folder: Path) -> list[tuple[Path, Path | None]]:
    """Each depth image in the folder or below it, with its colour image. One named as depth may have 8 bits."""
    images = list(filter(_is_image, _files(folder, *_OF_DEPTH)))
    deep = list(filter(_is_deep, images))
    paths = _in_one_format(_named_as_depth(deep) or deep or _named_as_depth(images))
    colors = _colors(paths, _files(_root(folder), *_OF_COLOR)) if paths else []
    below = (
        one for one in folder.iterdir() if one.is_dir() and one.name[0] != "." and one.name.lower() not in _OF_DEPTH
    )
    # A link that leads back up would never end.
    inner = sorted(one for one in below if not folder.resolve().is_relative_to(one.resolve()))
    return [*zip(paths, colors, strict=True), *(pair for one in inner for pair in pairs_under(one))]


def _root(folder: Path) -> Path:
    return folder.absolute().parent if folder.absolute().name.lower() in _OF_DEPTH else folder


def _files(folder: Path, *subfolders: str) -> list[Path]:
    """In the order of the numbers in their names."""
    folders = [folder, *(one for one in folder.iterdir() if one.name.lower() in subfolders and one.is_dir())]
    paths = [path.absolute() for one in folders for path in one.iterdir() if path.name[0] != "." and path.is_file()]
    return sorted(paths, key=lambda path: (_natural(path.stem.lower()), path))


def _natural(name: str) -> list[str | float]:
    return [float(part) if place % 2 else part for place, part in enumerate(re.split(f"({_NUMBER.pattern})", name))]


def _frames(folder: Path, suffixes: Collection[str]) -> list[Path]:
    files = [
        path
        for path in _files(folder, *_OF_DEPTH, "scans", "clouds")
        if path.suffix.lower() in suffixes and not _holds_poses(path)
    ]
    images = list(filter(_is_deep, files))
    if images:
        return _in_one_format(_named_as_depth(images) or images)
    scans = [path for path in files if not _is_image(path)]
    texts = [path for path in scans if path.suffix.lower() in _PLAIN_TEXT]
    if found := [path for path in scans if path not in {*texts}] or [
        one for one in texts if not _NO_FRAME.search(one.name)
    ]:
        return found
    raise PrimitivaError("it is a folder without depth images or scans")


def _named_as_depth(paths: list[Path]) -> list[Path]:
    by_name = [path for path in paths if "depth" in path.name.lower()]
    return by_name or [path for path in paths if "depth" in path.parent.name.lower()]


def _in_one_format(images: list[Path]) -> list[Path]:
    """The same frames may be there in two formats, and with labels or results beside them."""
    commonest = dict(Counter(path.suffix for path in images).most_common(1))
    return [path for path in images if path.suffix in commonest]


def _is_image(path: Path) -> bool:
    return READERS.get(path.suffix.lower()) == "depth"


def _is_deep(path: Path) -> bool:
    return _is_image(path) and (path.suffix.lower() != ".png" or depth_images.is_deep(path))


def _holds_poses(path: Path) -> bool:
    is_named = _OF_POSES.search(path.name) or path.parent.name.lower() in ("pose", "poses")
    return bool(is_named) and path.suffix.lower() in (*_PLAIN_TEXT, ".log", ".pose", ".xf")


def _key(path: Path) -> tuple[str | float, ...]:
    """What the files of one frame have in common."""
    parts = (_ROLES.sub("", part) if isinstance(part, str) else part for part in _natural(path.stem.lower()))
    return tuple(part for part in parts if part != "")


def _stamps(paths: list[Path]) -> NDArray[np.float64]:
    """The last number in each name."""
    return np.array([["nan", *_NUMBER.findall(path.stem)][-1] for path in paths], float)


def _colors(paths: list[Path], files: list[Path]) -> list[Path | None]:
    taken = {*paths, *(path for path in files if "depth" in path.name.lower())}
    shown = [path for path in files if path.suffix.lower() in pictures.SUFFIXES and path not in taken]
    if not shown or not _is_image(paths[0]):
        return [None] * len(paths)
    by_key, times = {_key(path): path for path in shown}, np.nan_to_num(_stamps(shown), nan=np.inf)
    colors = [by_key.get(_key(path)) for path in paths]
    for place, time in enumerate(_stamps(paths)):
        if time % 1 > 0 and abs(times[nearest := np.abs(times - time).argmin()] - time) < _SAME_MOMENT:
            colors[place] = shown[nearest]
    return colors


def _poses(paths: list[Path], others: list[Path], named: str | None) -> Poses:
    if named:
        return _listed(paths, Path(named))
    files, unknown = list(filter(_holds_poses, others)), np.full((4, 4), np.nan)
    keys, by_key = list(map(_key, paths)), {_key(path): path for path in files}
    if by_key.keys() & set(keys):
        return np.array([read_trajectory(by_key[key]).poses[0] if key in by_key else unknown for key in keys])
    lists = [path for path in files if path.suffix.lower() != ".log" or _starts_with_number(path)]
    if len(lists) > 1:
        raise PrimitivaError(f"Both {lists[0]} and {lists[1]} may hold the poses; name one with poses, or ignore_poses")
    return _listed(paths, lists[0]) if lists else np.array([unknown] * len(paths))


def _starts_with_number(path: Path) -> bool:
    """Most files that end in .log are no trajectory."""
    with reading(path), path.open("rb") as stream:
        return bool(re.fullmatch(rb"(\s*\d+){3}\s*", stream.readline(200)))


def _listed(paths: list[Path], source: Path) -> Poses:
    """By time or number where the list has them; else by order, or by the frames' numbers if some were left out."""
    trajectory, stamps = read_trajectory(source), _stamps(paths)
    is_numbered, count = (np.diff(stamps, prepend=-1) > 0).all(), len(trajectory.poses)
    by_stamp = trajectory.at(stamps) if is_numbered and trajectory.stamps is not None else np.full(1, np.nan)
    if np.isfinite(by_stamp).all() or (np.isfinite(by_stamp).any() and (count != len(paths) or (stamps % 1).any())):
        return by_stamp
    if count == len(paths):
        return trajectory.poses
    if is_numbered and stamps[0] == 0 and stamps[-1] < count and not (stamps % 1).any():
        return trajectory.poses[stamps.astype(int)]
    raise PrimitivaError(
        f"Cannot match the {count} poses of {source} to {len(paths)} frames, by order, number or time; "
        "ignore_poses registers the frames without them"
    )
