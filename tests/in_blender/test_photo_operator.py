"""Geometry from Photo, on files and on Blender's images."""

import bpy
import numpy as np
import pytest
from photographs import painted
from PIL import ExifTags, Image

import primitiva
from primitiva.blender.photos.images import photograph_of
from primitiva.blender.photos.roots import image_of
from primitiva.jobs import parcels
from primitiva.jobs.job import Job
from primitiva.proxies.colors import to_linear


@pytest.fixture
def file(tmp_path):
    Image.fromarray(painted(480, 320).picture).save(path := tmp_path / "room.png")
    return path


def generated(picture, is_float=False):
    height, width = picture.shape[:2]
    image, values = bpy.data.images.new("Made", width, height, float_buffer=is_float), np.ones((height, width, 4), "f")
    values[::-1, :, :3] = to_linear(picture / 255) if is_float else picture / 255
    image.pixels.foreach_set(values.ravel())
    return image


def blocks():
    return set(bpy.data.user_map())


def test_a_file_gives_what_the_function_finds_in_the_scenes_units(scene, file):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.ed.undo_push()
    bpy.ops.primitiva.photo("EXEC_DEFAULT", True, filepath=str(file), camera_height=120, normal_map=True)
    found = primitiva.photo(file, camera_height=1.2)
    bpy.context.view_layer.update()
    assert scene.camera.matrix_world.translation.z == pytest.approx(120)
    assert scene.camera.data.lens == pytest.approx(found.camera.focal * 36 / 480)
    assert len([obj for obj in scene.camera.parent.children if obj.type == "MESH"]) == len(found.groups)
    for name, expected in (("Normals", found.normals[..., 0] / 2 + 0.5), ("Confidence", found.confidence)):
        red = np.reshape(bpy.data.images[f"room {name}"].pixels[:], (320, 480, 4))[::-1, :, 0]
        assert np.allclose(red, expected, atol=0.005)
    bpy.ops.ed.undo()
    assert not bpy.data.objects


def test_the_active_objects_image_is_the_default(scene):
    empty = bpy.data.objects.new("Reference", None)
    empty.empty_display_type, empty.data = "IMAGE", generated(painted(480, 320).picture)
    scene.collection.objects.link(empty)
    bpy.context.view_layer.objects.active = empty
    bpy.ops.primitiva.photo()
    assert scene.camera.name == "Made Camera"


def test_a_camera_and_a_textured_object_have_an_image():
    image, lens, material = generated(painted().picture), bpy.data.cameras.new("Lens"), bpy.data.materials.new("Paint")
    lens.background_images.new().image = image
    if material.node_tree is None:
        material.use_nodes = True
    for one in (image, bpy.data.images.new("Bumps", 1, 1, is_data=True)):
        material.node_tree.nodes.new("ShaderNodeTexImage").image = one
    (mesh := bpy.data.meshes.new("Card")).materials.append(material)
    assert [image_of(bpy.data.objects.new("Object", data)) for data in (lens, mesh, None)] == [image, image, None]


@pytest.mark.parametrize("is_float", [False, True])
def test_generated_images_are_read_as_srgb(is_float):
    assert np.array_equal(photograph_of(generated(painted().picture, is_float)).pixels, painted().picture)


def test_edits_to_an_image_are_read(file):
    image = bpy.data.images.load(str(file))
    image.pixels[:4] = (1, 1, 0, 1)
    assert photograph_of(image).pixels[-1, 0].tolist() == [255, 255, 0]


def test_a_packed_image_keeps_its_focal_length_on_the_way_to_the_worker(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 36
    Image.fromarray(painted(480, 320).picture).save(path := tmp_path / "room.jpg", exif=exif)
    (image := bpy.data.images.load(str(path))).pack()
    path.unlink()
    parcels.pack(Job("operators.photos.work", "photo", {"source": photograph_of(image)[:2], "options": {}}), path)
    assert parcels.unpack(path).run().camera.focal == pytest.approx(480)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Choose a file or an image"),
        ({"image": "Other"}, "no image named Other"),
        ({"filepath": "missing.jpg"}, "Cannot read"),
        ({"image": "Made", "filepath": "room.jpg"}, "not both"),
        ({"image": "Made"}, "too little structure"),
    ],
)
def test_a_refusal_leaves_the_scene_unchanged(scene, arguments, message):
    generated(np.full((120, 160, 3), 90))
    before = blocks()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.primitiva.photo(**arguments)
    assert blocks() == before
    assert scene.render.resolution_x == 1920


def test_a_real_photograph_has_no_box_that_is_out_of_sight(scene, data):
    path = sorted((data / "nyu" / "validation").glob("*.jpg"))[7]
    assert all(group["members"] for group in primitiva.photo(path).groups)
    assert bpy.ops.primitiva.photo(filepath=str(path)) == {"FINISHED"}
