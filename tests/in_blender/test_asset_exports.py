"""Levels in files, read back. All share one scratch Blender."""

import json

import bpy
import numpy as np
import pytest
from game_assets import gap, gltf_tree, imported, leaf_material, rigged, rock, select, shown, tint

import primitiva
from primitiva import cli
from primitiva.blender.files import one_scratch_blender
from primitiva.formats.obj import shifted_copy

NAMES = ["Rock_LOD0", "Rock_LOD1"]


@pytest.fixture(scope="module", autouse=True)
def _shared_blender():
    with one_scratch_blender():
        yield


def source_file(path, skinned=False):
    """Returns the points that Blender shows of it."""
    obj = rock(location=(1, 2, 0))
    obj.data.materials.append(leaf_material())
    if skinned:
        rigged(obj)
    if path.suffix == ".glb":
        tint(obj.active_material, (1, 0.5, 0.25, 1))  # FBX and OBJ cannot hold it, but must keep the texture
        bpy.ops.export_scene.gltf(filepath=str(path), export_rest_position_armature=False)
    else:
        image = bpy.data.images["Leaf"]
        path.with_name("leaf.png").write_bytes(image.packed_file.data)
        image.unpack(method="REMOVE")
        image.filepath = str(path.with_name("leaf.png"))
        bpy.ops.wm.obj_export(filepath=str(path))
    return shown(obj)


def run(source, *words, finest=400):
    return cli.main(["lod", str(source), "-q", "--triangles", *map(str, (finest, 100, *words))])


def has_leaf_texture(obj):
    (image,) = {node.image for node in obj.active_material.node_tree.nodes if node.type == "TEX_IMAGE"}
    return image.pixels[:4] == (1, 0, 0, 1)


def test_every_format_has_the_levels_over_their_source(tmp_path):
    points = source_file(tmp_path / "Rock.glb")
    outputs = [tmp_path / f"out{suffix}" for suffix in (".glb", ".fbx", ".obj", ".blend", ".usda", ".ply", ".stl")]
    assert run(tmp_path / "Rock.glb", *(word for path in outputs for word in ("-o", path))) == 0
    for path in outputs:
        meshes = imported(path)
        if path.suffix in (".ply", ".stl"):
            assert len(*(obj.data.polygons for obj in imported(path.with_stem("out_LOD1")).values())) <= 100
            meshes = imported(path)
        else:
            assert sorted(meshes) == (NAMES[:1] if path.suffix == ".usda" else NAMES)
            assert all(map(has_leaf_texture, meshes.values()))
        assert 200 < max(len(obj.data.polygons) for obj in meshes.values()) <= 400
        assert gap(shown(*meshes.values()), points) < 0.2


@pytest.mark.parametrize(("suffix", "target"), [(".glb", "godot"), (".fbx", "unreal"), (".fbx", "unity")])
def test_levels_keep_their_armature(tmp_path, suffix, target):
    points = source_file(tmp_path / "Rock.glb", skinned=True)
    assert run(tmp_path / "Rock.glb", "-o", tmp_path / f"out{suffix}", "--target", target, finest=960) == 0
    meshes = imported(tmp_path / f"out{suffix}")
    assert sorted(meshes) == NAMES
    for obj in meshes.values():
        assert sorted(obj.find_armature().data.bones.keys()) == ["Bone", "Upper"]
    assert gap(shown(meshes["Rock_LOD0"]), points) < 1e-4


def test_units_and_up_convert_the_result(tmp_path):
    points = source_file(tmp_path / "Rock.obj")
    assert run(tmp_path / "Rock.obj", "-o", tmp_path / "out.glb", "--units", "cm", "--up", "z") == 0
    as_in_file = points[:, [0, 2, 1]] * (1, 1, -1)
    assert gap(shown(*imported(tmp_path / "out.glb").values()), as_in_file / 100) < 0.002


def test_gltf_lists_the_coarser_levels_on_the_finest(tmp_path):
    source_file(tmp_path / "Rock.glb")
    assert run(tmp_path / "Rock.glb", "-o", tmp_path / "out.glb", "-o", tmp_path / "out.json", "--target", "gltf") == 0
    tree, levels = gltf_tree(tmp_path / "out.glb"), json.loads((tmp_path / "out.json").read_text())["levels"]
    (first,) = (tree["nodes"][index] for index in tree["scenes"][0]["nodes"])
    assert [first["name"], *(tree["nodes"][index]["name"] for index in first["extensions"]["MSFT_lod"]["ids"])] == NAMES
    assert first["extras"] == {"MSFT_screencoverage": pytest.approx([levels[1]["coverage"], 0])}
    assert "MSFT_lod" in tree["extensionsUsed"]


def test_godot_gets_the_ranges_and_unreal_a_group_in_order(tmp_path):
    from io_scene_fbx import parse_fbx

    chain = primitiva.lod(
        shown(obj := rock()), [one.vertices for one in obj.data.loop_triangles], triangles=[400, 99, 20]
    )
    for name in ("out.glb", "out.fbx"):
        primitiva.write(chain, tmp_path / name)
    ends = [node["extras"]["visibility_range_end"] for node in gltf_tree(tmp_path / "out.glb")["nodes"]]
    assert ends == pytest.approx([chain.levels[1].distance, chain.levels[2].distance, 0])
    sections = {element.id: element.elems for element in parse_fbx.parse(str(tmp_path / "out.fbx"))[0].elems}
    nodes = {element.props[0]: element.props[1:3] for element in sections[b"Objects"]}
    links = [element.props[1:3] for element in sections[b"Connections"]]
    (group,) = (parent for child, parent in links if nodes[child][1] == b"LodGroup")
    children = [nodes[child][0][:10] for child, parent in links if parent == group and nodes[child][1] == b"Mesh"]
    assert children == [b"Asset_LOD0", b"Asset_LOD1", b"Asset_LOD2"]


@pytest.mark.parametrize("skinned", [False, True])
def test_usd_has_a_variant_for_each_level(tmp_path, skinned):
    bpy.utils.expose_bundled_modules()
    from pxr import Usd, UsdGeom, UsdShade, UsdSkel

    source_file(tmp_path / "Rock.glb", skinned)
    assert run(tmp_path / "Rock.glb", "-o", tmp_path / "out.usdc") == 0
    stage = Usd.Stage.Open(str(tmp_path / "out.usdc"))
    variants = stage.GetDefaultPrim().GetVariantSet("LOD")
    assert (variants.GetVariantNames(), variants.GetVariantSelection()) == (["LOD0", "LOD1"], "LOD0")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1)
    for name, budget in (("LOD1", 100), ("LOD0", 400)):
        variants.SetVariantSelection(name)
        (mesh,) = (prim for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh))
        assert budget / 2 < UsdGeom.Mesh(mesh).GetFaceCount() <= budget
        assert UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].GetPrim().GetName() == "Leaf"
        assert bool(UsdSkel.Root.Find(mesh) and UsdSkel.BindingAPI(mesh).GetInheritedSkeleton()) == skinned


def test_the_operator_exports_the_source_and_its_edited_levels_in_metres(scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    obj = rock(location=(5, 5, 5))
    obj.rotation_euler.z = 1
    obj.data.materials.append(leaf_material())
    points = shown(obj) - 5
    bpy.ops.primitiva.lod(triangles="400 100")
    edited = bpy.data.objects["Rock_LOD1"]
    edited.location.z, edited["switch_distance"] = 10, 7000.0
    select(edited)
    before = bpy.data.user_map()
    bpy.ops.primitiva.export_asset(filepath=str(tmp_path / "out"), target="godot")
    assert bpy.data.user_map() == before
    meshes = imported(tmp_path / "out.glb")
    assert len(meshes["Rock_LOD0"].data.polygons) == 960
    assert gap(shown(meshes["Rock_LOD1"]) * 100, points) < 0.2
    assert gap(shown(meshes["Rock_LOD2"]) * 100, points + (0, 0, 10)) < 0.3
    assert meshes["Rock_LOD2"]["visibility_range_begin"] == pytest.approx(70)
    assert all(map(has_leaf_texture, meshes.values()))


def test_the_operator_exports_a_skin_whose_armature_and_cutter_are_not_selected(tmp_path):
    body, cutter = rock(), rock("Cutter", (0, 0, 2))
    body.modifiers.new("Cut", "BOOLEAN").object = cutter
    rig = rigged(body)
    for obj in (rig, cutter):
        obj.location.x += 5
    points = shown(body) - (5, 0, 0)
    select(body)
    bpy.ops.primitiva.export_asset(filepath=str(tmp_path / "out.glb"))
    (mesh,) = imported(tmp_path / "out.glb").values()
    assert mesh.name == "Rock"
    assert mesh.find_armature()
    assert max(gap(shown(mesh), points), gap(points, shown(mesh))) < 1e-4


def test_levels_without_their_source_can_be_exported_and_read(tmp_path):
    points = source_file(tmp_path / "Rock.glb", skinned=True)
    assert run(tmp_path / "Rock.glb", "-o", tmp_path / "levels.blend", finest=960) == 0
    assert len(primitiva.read_asset(tmp_path / "levels.blend").triangles) == 960
    select(imported(tmp_path / "levels.blend")["Rock_LOD1"])
    bpy.ops.primitiva.export_asset(filepath=str(tmp_path / "out.fbx"), at_origin=False)
    meshes = imported(tmp_path / "out.fbx")
    assert sorted(meshes) == NAMES
    assert gap(shown(meshes["Rock_LOD0"]), points) < 1e-4


def test_map_coordinates_stay_exact(tmp_path):
    source_file(tmp_path / "Near.obj")
    far = shifted_copy(tmp_path / "Near.obj", tmp_path / "Rock.obj", np.array([500_000.123, 300, 5_400_000.456]))
    chain = primitiva.lod(far, triangles=1000)
    for name in ("out.obj", "out.glb"):
        primitiva.write(chain, tmp_path / name)
    points = primitiva.read(far).points
    origin = gltf_tree(tmp_path / "out.glb")["nodes"][0]["extras"]["primitiva_origin"]
    assert gap(primitiva.read(tmp_path / "out.obj").points, points) < 1e-5
    assert gap(primitiva.read(tmp_path / "out.glb").points + origin, points) < 1e-5
    assert has_leaf_texture(imported(tmp_path / "out.glb")["Rock_LOD0"])


def test_no_companion_file_replaces_an_input(tmp_path, capsys):
    source_file(tmp_path / "Rock.obj")
    source = (tmp_path / "Rock.obj").rename(tmp_path / "Old.obj")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(source, "-o", tmp_path / "Rock.obj") == 1
    assert "Rock.mtl: it is the input" in " ".join(capsys.readouterr().err.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_target_that_the_suffix_cannot_hold_is_refused(tmp_path, capsys):
    source_file(tmp_path / "Rock.obj")
    assert run(tmp_path / "Rock.obj", "-o", tmp_path / "out.fbx", "--target", "godot") == 1
    assert "godot takes .glb" in " ".join(capsys.readouterr().err.split())
