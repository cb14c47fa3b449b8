"""How well the `billboards` command's file matches its source, in views that it was not fitted to.

    python -m benchmarks.billboards [--count N] [--pictures FOLDER] MESH [MESH ...]

Blender's importers read both files, and Cycles renders both, so that the measure shares no code with the baker.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from primitiva.formats.png import write_png

from .tables import print_head, print_row

VIEWS, SIDE = 12, 256
_PICTURED = 3  # views


def opened(path: Path) -> NDArray[np.float64]:
    """Import a file, and give its points."""
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.obj_import if path.suffix == ".obj" else bpy.ops.import_scene.gltf)(filepath=str(path))
    for material in bpy.data.materials:
        _make_unlit(material, path.suffix == ".obj")
    bpy.context.view_layer.update()
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    return np.array([obj.matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices])


def _make_unlit(material: bpy.types.Material, is_obj: bool) -> None:
    """It glows in its base colour, and is cut where its alpha is below a half."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    for shader in [node for node in nodes if node.type == "BSDF_PRINCIPLED"]:
        for link in shader.inputs["Base Color"].links if is_obj and not shader.inputs["Alpha"].is_linked else ():
            links.new(link.from_node.outputs["Alpha"], shader.inputs["Alpha"])  # Blender's importer needs `map_d`
        kinds = ("Math", "BsdfTransparent", "Emission", "MixShader")
        cut, clear, glow, mix = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
        cut.operation = "ROUND"
        for name, target in (("Base Color", glow.inputs["Color"]), ("Alpha", cut.inputs[0])):
            target.default_value = shader.inputs[name].default_value
            for link in shader.inputs[name].links:
                links.new(link.from_socket, target)
        for node, socket in zip((cut, clear, glow), mix.inputs, strict=True):
            links.new(node.outputs[0], socket)
        links.new(mix.outputs[0], material.node_tree.get_output_node("CYCLES").inputs["Surface"])
    material.cycles.emission_sampling = "NONE"


def rendered(center: NDArray[np.float64], radius: float, folder: Path) -> NDArray[np.float32]:
    """(views, side, side, 4), from random directions, with one ray through each pixel's centre."""
    scene = bpy.context.scene
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale = "ORTHO", 2 * radius
    camera.data.clip_start, camera.data.clip_end = radius / 10, 4 * radius
    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent, render.use_persistent_data, render.dither_intensity = (
        "CYCLES",
        True,
        True,
        0,
    )
    render.resolution_x = render.resolution_y = SIDE
    render.filepath, scene.view_settings.view_transform = str(folder / "view.png"), "Standard"
    cycles.samples, cycles.filter_width, cycles.use_denoising = 1, 0.01, False
    cycles.max_bounces, cycles.transparent_max_bounces = 0, 256
    views = np.empty((VIEWS, SIDE, SIDE, 4), np.float32)
    for view, direction in zip(views, np.random.default_rng(1).normal(size=(VIEWS, 3)), strict=True):
        eye = Vector(direction).normalized()
        camera.location, camera.rotation_euler = Vector(center) + 2 * radius * eye, eye.to_track_quat("Z").to_euler()
        bpy.ops.render.render(write_still=True)
        bpy.data.images.load(render.filepath).pixels.foreach_get(view.reshape(-1))
    return views


def measure(path: Path, count: int, folder: Path, pictures: Path | None) -> tuple[str, ...]:
    output = folder / "cloud.glb"
    start, before = time.perf_counter(), os.times()
    command = ["-m", "primitiva", "billboards", str(path), "--count", str(count), "-o", str(output), "-q"]
    subprocess.run([sys.executable, "-P", *command], check=True)
    seconds, processor = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    points = opened(path)
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = float(np.linalg.norm(points - center, axis=1).max())
    source = rendered(center, radius, folder)
    opened(output)
    cloud = rendered(center, radius, folder)
    masks = np.array([source[..., 3], cloud[..., 3]]) > 0.5
    overlaps = masks.all(axis=0).sum(axis=(1, 2)) / masks.any(axis=0).sum(axis=(1, 2))
    difference = np.abs(source - cloud)[masks.all(axis=0), :3].mean()
    if pictures:
        row = np.hstack([one[view, ::-1] for view in range(_PICTURED) for one in (source, cloud)])
        write_png((255 * row).round().astype(np.uint8), pictures / f"{path.stem}.png")
    shares = (f"{share:.3f}" for share in (overlaps.mean(), overlaps.min(), difference))
    return path.stem, *shares, f"{seconds:.1f}", f"{processor:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, nargs="+", help="OBJ or glTF files")
    parser.add_argument("--count", type=int, default=32)
    parser.add_argument("--pictures", type=Path, help="Write views of each source and its cloud to this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(path, arguments.count, Path(folder), arguments.pictures) for path in arguments.meshes]
    print_head("Asset", "Silhouette IoU", "Worst view", "Colour error", "Seconds", "Processor seconds")
    for row in rows:  # only now, or Blender's messages would come between them
        print_row(*row)


if __name__ == "__main__":
    main()
