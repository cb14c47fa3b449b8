"""Commands from file to file, as the command line and a batch run them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from . import api
from .blender import suffixes as blender_suffixes
from .blender.files import one_scratch_blender
from .commands import assets, billboards, colliders, levels, photo, rig, scene, solid, tubes
from .commands.lod import lod
from .commands.writing import write
from .comparison import compare
from .detectors.tiles import Mapper
from .errors import PrimitivaError
from .files import name_of
from .formats import photos, pictures
from .formats.folders import inputs_in
from .formats.presets import Preset
from .options import BY_COMMAND, COMMON, SOURCE, picked
from .progress import Progress
from .summary import (
    billboards_summary,
    colliders_summary,
    comparison_summary,
    detection_summary,
    lod_summary,
    photo_summary,
    rig_summary,
    scene_summary,
    solid_summary,
    tubes_summary,
)


@dataclass(frozen=True)
class Command:
    help: str
    run: Callable[..., Any]  # takes a capture, `progress` and its options of `BY_COMMAND`
    summary: Callable[..., Any]  # takes the result and the capture, and gives what to print
    suffixes: tuple[str, ...] = api.WRITES
    through_blender: tuple[str, ...] = blender_suffixes.WRITES
    write: Callable[..., None] = write  # takes the result, a path, the capture and its `name`
    read: Callable[..., Any] = api.read  # takes a path and `options.SOURCE`, and gives a capture or an asset
    reads: tuple[str, ...] = api.READS
    maps: Mapping[str, Callable[[Any, Path], None]] = field(default_factory=dict)  # writers, by the name of their flag


COMMANDS = {
    "detect": Command(
        "Find planes, cylinders, spheres, cones, tori and ellipsoids", api.detect, detection_summary, read=api.stream
    ),
    "solid": Command(
        "Trim the primitives against each other, into one closed body",
        solid.solid,
        solid_summary,
        solid.WRITES,
        solid.THROUGH_BLENDER,
    ),
    "lod": Command(
        "Make levels of detail of a mesh, one object for each",
        lod,
        lod_summary,
        levels.WRITES,
        levels.THROUGH_BLENDER,
        read=partial(assets.read_asset, skin=True),
    ),
    "billboards": Command(
        "Stand in for a mesh with a few textured, alpha-cut planes",
        billboards.billboards,
        billboards_summary,
        billboards.WRITES,
        billboards.THROUGH_BLENDER,
        read=assets.read_asset,
    ),
    "colliders": Command(
        "Enclose a mesh, or each link of a URDF robot, in a few boxes, spheres, capsules, cylinders or hulls",
        colliders.colliders,
        colliders_summary,
        colliders.WRITES,
        colliders.THROUGH_BLENDER,
        read=colliders.read,
    ),
    "rig": Command(
        "Make a sphere-mesh of a character, and from it an armature and skin weights",
        rig.rig,
        rig_summary,
        rig.WRITES,
        rig.THROUGH_BLENDER,
        read=rig.read,
    ),
    "tubes": Command(
        "Fit limbs, branches and hoses as curves with a varying radius",
        tubes.tubes,
        tubes_summary,
        tubes.WRITES,
        tubes.THROUGH_BLENDER,
    ),
    "scene": Command(
        "Find the rooms, walls, doors, windows and objects of a scan, and draw its floor plan",
        scene.scene,
        scene_summary,
        scene.WRITES,
        scene.THROUGH_BLENDER,
    ),
    "photo": Command(
        "Find the camera, the room, the boxes on its floor and the normals of one photograph",
        photo.photo,
        photo_summary,
        photo.WRITES,
        photo.THROUGH_BLENDER,
        read=photo.read,
        reads=pictures.SUFFIXES,
        maps={"normals": photos.write_normals, "confidence": photos.write_confidence},
    ),
    "compare": Command(
        "Run every method, and measure how well each fits and how long it takes",
        compare,
        comparison_summary,
        suffixes=(".json",),
        write=lambda comparison, path, *_, **__: comparison.save(path),
    ),
}


def carry_out(  # noqa: PLR0913
    name: str,
    source: Path,
    outputs: Sequence[Path],
    options: dict[str, Any],
    preset: Preset | None,
    progress: Progress,
    *,
    labels: Sequence[Path] = (),
    maps: Mapping[str, Sequence[Path]] | None = None,
    mapper: Mapper | None = None,
) -> tuple[Any, Any]:
    """Read, run a command and write. Gives its result and what it read. `options` override the preset's.

    `mapper` spreads the tiles of a detection.
    """
    command = COMMANDS[name]
    inputs, common = ([source, preset.path], preset.common | options) if preset else ([source], options)
    if threads := common.get("threads"):
        os.environ.setdefault("RAYON_NUM_THREADS", str(threads))  # lazrs takes no other limit
    if command.reads == api.READS and api.is_folder(source):
        inputs += inputs_in(source, api.READS)
    for output in outputs:
        api.check_writable(output, inputs=inputs, suffixes=command.suffixes, through_blender=command.through_blender)
        assets.target_for(output, options.get("target"))
    mapped = [(command.maps[kind], path) for kind, paths in (maps or {}).items() for path in paths]
    _check_extras(labels, [path for _, path in mapped], outputs, inputs)
    with one_scratch_blender() as start_blender:
        if any(output.suffix.lower() in command.through_blender for output in outputs):
            start_blender()  # it loads while the work is done
        progress(0, f"Reading {source.name}")
        options = options | {"mapper": mapper} if mapper and name == "detect" and source.is_file() else options
        result, capture = _run(name, source, options, picked(SOURCE, common), preset, progress)
        for write_map, output in mapped:
            write_map(result, output)
        for output in sorted(outputs, key=lambda path: path.suffix.lower() != ".json"):  # JSON is never refused
            progress(1, f"Writing {output.name}")
            command.write(result, output, capture, name=name_of(source))
        for output in labels:
            progress(1, f"Writing {output.name}")
            api.write_labels(result, output, capture)
    return result, capture


def _check_extras(labels: Sequence[Path], maps: Sequence[Path], outputs: Sequence[Path], inputs: list[Path]) -> None:
    for output in labels:
        api.check_writable(output, inputs=inputs, suffixes=api.LABELS, through_blender=())
        if output.suffix.lower() == ".ply" and output.resolve() in map(Path.resolve, outputs):
            raise PrimitivaError(f"Cannot write both the primitives and the labels to {output}")
    for output in maps:
        api.check_writable(output, inputs=inputs, suffixes=photos.MAPS, through_blender=())
        if [path.resolve() for path in (*outputs, *maps)].count(output.resolve()) > 1:
            raise PrimitivaError(f"Cannot write two outputs to {output}")


def _run(
    name: str, source: Path, options: dict[str, Any], reading: dict[str, Any], preset: Preset | None, progress: Progress
) -> tuple[Any, Any]:
    if name == "detect" and api.is_folder(source):  # detection is what fuses the frames
        from .api.sequence import fuse, units_of

        options = preset.options(name, units_of(source, **reading), **options) if preset else options
        sequence = fuse(source, progress=progress, **options)
        return sequence.model, sequence.capture
    capture = COMMANDS[name].read(source, **reading)
    if preset:
        options = preset.options(name, getattr(capture, "units", 1.0), **options)  # a photograph's result is in metres
    unset = dict.fromkeys(option.name for option in BY_COMMAND[name] + COMMON)
    return COMMANDS[name].run(capture, progress=progress, **unset | options), capture
