"""A package to a file, through Blender's exporters."""

import os
import re
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import bpy
from bpy.types import Image, Material

from ...errors import PrimitivaError
from ...formats.gltf_document import amend_glb
from .. import records
from .actions import actions_of
from .materials import flip_green
from .package import Package
from .shading import link_images_directly
from .skin import armature_of
from .wiring import all_nodes


def write_package(package: Package, path: Path) -> None:
    """OBJ and USD keep their images in a folder beside the file."""
    if armature := armature_of(package.objects):
        package.add_armature(armature)
    if not package.objects:
        raise PrimitivaError("there is nothing to write")
    if package.suffix in (".fbx", ".obj"):
        _adapt_materials(package)
    _keep_only(package)
    _keep_only_actions(package)
    if package.far_origin:
        package.objects[0]["primitiva_origin"] = package.far_origin
    _WRITERS[package.suffix](package, path)


def _adapt_materials(package: Package) -> None:
    """For FBX and OBJ. glTF and USD fix the direction of a normal map's green themselves."""
    for material in _materials(package):
        link_images_directly(material)
        if package.target == "unreal" and records.role_of(material) == "proxy_part":
            flip_green(material)


def _materials(package: Package) -> set[Material]:
    return {slot.material for obj in package.objects for slot in obj.material_slots if slot.material}


def _has_normal_map(package: Package) -> bool:
    return any(node.type == "NORMAL_MAP" for one in _materials(package) for node in all_nodes(one.node_tree))


def _keep_only(package: Package) -> None:
    scene = bpy.context.scene
    for obj in {child for parent in package.objects for child in parent.children} - set(package.objects):
        world, obj.parent = obj.matrix_world.copy(), None  # the glTF exporter follows children out of the scene
        obj.matrix_world = world
    for collection in list(scene.collection.children):
        scene.collection.children.unlink(collection)
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    for obj in package.objects:
        scene.collection.objects.link(obj)
        obj.hide_viewport = obj.hide_render = False
    bpy.context.view_layer.update()
    for obj in package.objects:
        obj.hide_set(False)
    for block in (*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.images):
        block.pop(records.KEY, None)  # exporters write custom properties


def _keep_only_actions(package: Package) -> None:
    """Exporters would try the others on the package's objects too."""
    kept = {action for obj in package.objects if obj.animation_data for action in actions_of(obj)}
    bpy.data.batch_remove(set(bpy.data.actions) - kept)


def _needs_baking(package: Package) -> bool:
    """Plain keys are written as they are, which is exact and much quicker."""
    armature = armature_of(package.objects)
    data = armature and armature.animation_data
    if not data:
        return False
    is_loose = any(not bone.use_inherit_rotation or bone.inherit_scale != "FULL" for bone in armature.data.bones)
    return bool(is_loose or data.drivers or any(bone.constraints for bone in armature.pose.bones))


def save_images(materials: Iterable[Material], folder: Path) -> None:
    """Make each image a file of its own in the folder."""
    nodes = (node for material in materials for node in all_nodes(material.node_tree))
    images = {node.image for node in nodes if node.type == "TEX_IMAGE" and node.image and node.image.size[0]}
    taken: set[str] = set()
    for image in sorted(images, key=lambda image: image.name_full):
        stem, suffix = bpy.path.clean_name(Path(image.name).stem), _suffix_of(image)
        while stem.lower() in taken:
            stem += "_"
        taken.add(stem.lower())
        folder.mkdir(exist_ok=True)
        file = folder / f"{stem}{suffix}"
        if image.packed_file:
            file.write_bytes(image.packed_file.data)
            image.unpack(method="REMOVE")
        elif image.source == "FILE":
            file.write_bytes(Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes())
        else:
            image.save(filepath=str(file))
        image.source, image.filepath = "FILE", str(file)


def _suffix_of(image: Image) -> str:
    known = {"PNG": ".png", "JPEG": ".jpg", "WEBP": ".webp"}
    return known.get(image.file_format) or Path(image.filepath).suffix or ".png"


def _write_glb(package: Package, path: Path) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        use_active_scene=True,
        export_apply=True,
        export_tangents=_has_normal_map(package),  # those that a viewer makes up may differ from the bake's
        export_extras=True,
        export_animations=bool(bpy.data.actions),
        export_force_sampling=_needs_baking(package),
        export_rest_position_armature=False,
    )
    if package.amend_gltf:
        amend_glb(path, package.amend_gltf)


def _write_fbx(package: Package, path: Path) -> None:
    save_images(_materials(package), Path(bpy.app.tempdir, "textures"))
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        use_custom_props=True,
        mesh_smooth_type="FACE",  # Unreal warns of a file without smoothing groups
        apply_scale_options="FBX_SCALE_ALL" if package.target == "unity" else "FBX_SCALE_NONE",
        add_leaf_bones=False,
        bake_anim=bool(bpy.data.actions),
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0.0,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_obj(package: Package, path: Path) -> None:
    save_images(_materials(package), texture_folder(path))
    materials = bool(_materials(package))
    bpy.ops.wm.obj_export(filepath=str(path), export_colors=True, export_materials=materials, path_mode="RELATIVE")


def _write_usd(package: Package, path: Path) -> None:
    if not bpy.app.build_options.usd:
        raise PrimitivaError("this Blender was built without USD")
    if bpy.data.actions:
        package.warnings.append("The USD file has the armature as it is posed; .glb and .fbx keep its animations")
    save_images(_materials(package), texture_folder(path))
    bpy.ops.wm.usd_export(
        filepath=str(path),
        export_textures_mode="KEEP",
        author_blender_name=False,
        convert_world_material=False,
        root_prim_path="/root",
    )
    bpy.utils.expose_bundled_modules()
    from pxr import Usd

    stage = Usd.Stage.Open(str(path))
    for amend in package.amend_usd:
        amend(stage)
    stage.Save()


def texture_folder(path: Path) -> Path:
    """A name that had to be simplified gets a checksum, so that two files never share their textures."""
    plain = re.sub(r"[^\w.-]", "_", path.stem, flags=re.ASCII)
    mark = "" if plain == path.stem else f"_{zlib.crc32(os.fsencode(path.stem)):08x}"
    return path.with_name(f"{plain}{mark}_textures")


_WRITERS: dict[str, Callable[[Package, Path], None]] = {
    ".fbx": _write_fbx,
    ".glb": _write_glb,
    ".obj": _write_obj,
    **dict.fromkeys((".usd", ".usda", ".usdc"), _write_usd),
}
