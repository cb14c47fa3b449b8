"""glTF scenes: where their meshes end up."""

import base64
import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import primitiva
from primitiva import PrimitivaError

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Scene:
    """Starts as one triangle at one node."""

    def __init__(self, folder):
        self.path, self.buffer = folder / "scene.gltf", b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "nodes": [{"mesh": 0}]}
        self.attributes = {"POSITION": self.add(TRIANGLE)}
        self.primitive = {"attributes": self.attributes}
        self.json["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, rows, dtype="float32", **more):
        rows, index = np.array(rows, dtype).reshape(len(rows), -1), len(self.json["accessors"])
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": rows.nbytes})
        layout = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": TYPES[rows.shape[1]]}
        self.json["accessors"].append({"bufferView": index, **layout, **more})
        self.buffer += rows.tobytes()
        return index

    def read(self, uri=None, **changes):
        buffer = {"uri": uri or f"data:application/octet-stream;base64,{base64.b64encode(self.buffer).decode()}"}
        self.path.write_text(json.dumps(self.json | {"buffers": [buffer]} | changes))
        return primitiva.read(self.path)


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def test_it_is_in_metres_with_y_up(scene):
    capture = scene.read()
    assert (capture.units, capture.up, capture.faces.tolist()) == (1, "y", [[0, 1, 2]])


@pytest.mark.parametrize("seed", range(8))
def test_nested_transforms_move_points_normals_and_winding(scene, seed):
    random = np.random.default_rng(seed)
    turn, scale, shift = Rotation.from_quat(random.normal(size=4)), random.normal(size=3), random.normal(size=3)
    parent = np.vstack([random.normal(size=(3, 4)), [0, 0, 0, 1]])
    scene.attributes["NORMAL"] = scene.add([[0, 0, 1]] * 3)
    child = {"mesh": 0, "rotation": turn.as_quat().tolist(), "scale": scale.tolist(), "translation": shift.tolist()}
    capture = scene.read(nodes=[child, {"children": [0], "matrix": parent.T.ravel().tolist()}])
    expected = (turn.apply(TRIANGLE * scale) + shift) @ parent[:3, :3].T + parent[:3, 3]
    np.testing.assert_allclose(capture.points, expected)
    a, b, c = capture.points[capture.faces[0]]
    np.testing.assert_allclose(capture.normals[0], np.cross(b - a, c - a) / np.linalg.norm(np.cross(b - a, c - a)))


def test_instances_of_the_default_scene_only(scene):
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": scene.add([[0, 0, 1], [0, 0, 2]])}}}
    nodes = [{"mesh": 0, "translation": [0, 0, 9]}, {"mesh": 0}, {"mesh": 0, "scale": [1, 1, 2], "extensions": copies}]
    capture = scene.read(nodes=nodes, scenes=[{"nodes": [0]}, {"nodes": [1, 2]}], scene=1)
    assert capture.points[capture.faces][:, :, 2].tolist() == [[0] * 3, [2] * 3, [4] * 3]


def test_points_with_linear_colours(scene):
    scene.primitive["mode"] = 0
    scene.attributes["COLOR_0"] = scene.add([[255, 55, 0, 255]] * 3, "uint8", normalized=True)
    capture = scene.read()
    assert capture.faces is None
    assert capture.colors.tolist() == [[255, 128, 0]] * 3


@pytest.mark.parametrize(("mode", "faces"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[0, 1, 2], [0, 2, 3]])])
def test_strips_and_fans(scene, mode, faces):
    scene.attributes["POSITION"] = scene.add(np.eye(4, 3))
    scene.primitive |= {"mode": mode, "indices": scene.add([0, 1, 2, 3], "uint16")}
    assert scene.read().faces.tolist() == faces


def test_interleaved_and_sparse_values(scene):
    wide = scene.add(np.column_stack([[9, 9, 9], TRIANGLE]), type="VEC3", byteOffset=4)
    scene.json["bufferViews"][wide]["byteStride"] = 16
    rows = {"bufferView": scene.add([1], "uint16"), "componentType": COMPONENTS["uint16"]}
    scene.json["accessors"][wide]["sparse"] = {
        "count": 1,
        "indices": rows,
        "values": {"bufferView": scene.add([7] * 3)},
    }
    scene.attributes["POSITION"] = wide
    assert scene.read().points.tolist() == [[0, 0, 0], [7, 7, 7], [0, 1, 0]]


def test_morph_weights_and_joints_pose_the_mesh(scene):
    scene.primitive["targets"] = [{"POSITION": scene.add([[2, 0, 0]] * 3)}]
    scene.attributes["JOINTS_0"] = scene.add([[0, 1, 0, 0]] * 3, "uint8")
    scene.attributes["WEIGHTS_0"] = scene.add([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 1, 0, 0]])
    nodes = [{"mesh": 0, "skin": 0, "weights": [0.5], "scale": [9, 9, 9]}, {}, {"translation": [0, 0, 4]}]
    capture = scene.read(nodes=nodes, skins=[{"joints": [1, 2]}])
    assert capture.points.tolist() == [[1, 0, 0], [2, 0, 2], [1, 1, 4]]


def test_a_buffer_beside_the_file(scene, tmp_path):
    (tmp_path / "my data.bin").write_bytes(scene.buffer)
    np.testing.assert_array_equal(scene.read("my%20data.bin").points, TRIANGLE)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"uri": "gone.bin"}, "'gone.bin' is missing"),
        ({"uri": "file:scene.bin"}, "not a relative path"),
        ({"uri": "data:;base64,AAAA"}, "cut off"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "compressed with KHR_draco"),
        ({"asset": {"version": "1.0"}}, "only version 2"),
        ({"nodes": [{"children": [0]}], "scenes": [{"nodes": [0]}]}, "its own ancestor"),
        ({"nodes": [{"mesh": 3}]}, r"meshes\[3\]"),
        ({"nodes": [{"mesh": 0, "scale": "big"}]}, "not valid glTF"),
        ({"nodes": []}, "no points"),
    ],
)
def test_faults_are_named(scene, changes, cause):
    with pytest.raises(PrimitivaError, match=cause):
        scene.read(**changes)


def test_too_many_instances_are_refused_before_they_are_made(scene):
    many = scene.attributes["POSITION"] = scene.add(np.zeros((30_000, 3)))
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": many}}}
    with pytest.raises(PrimitivaError, match="900,000,000 points are more than the limit"):
        scene.read(nodes=[{"mesh": 0, "extensions": copies}])
