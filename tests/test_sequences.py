"""Registration and fusion, on simulated stations and on real frames."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import primitiva
from primitiva import Capture, PrimitivaError, api, cli
from primitiva.benchmarks.scenes import SCENES
from primitiva.benchmarks.sensors import LASER
from primitiva.benchmarks.sequences import scanned
from primitiva.detectors.sequences import fusion
from primitiva.detectors.sequences.motions import apart, carried, degrees_between, inverse, motions
from primitiva.formats.folders import read_folder

POSE = motions(Rotation.from_rotvec([0.4, -2.1, 1.0]).as_matrix(), np.array([3.0, -2.0, 5.0]))


def stations(family, count=2):
    rng = np.random.default_rng(7)
    scene = SCENES[family](rng)
    return [scanned(scene, station, LASER, rng, 25_000) for station in range(count)]


@pytest.fixture(scope="module")
def room():
    return stations("room", 3)


def sheet(rng, corner, first, second, count=3000):
    return corner + rng.random((count, 2)) @ np.array([first, second], float) + rng.normal(0, 0.001, (count, 3))


def ball(rng, center, radius):
    rays = rng.normal(size=(1500, 3))
    return center + rays / np.linalg.norm(rays, axis=1, keepdims=True) * rng.normal(radius, 0.001, (1500, 1))


def corridor(rng):
    sides = [([0, 0, 0], [0, 2, 0]), ([0, 0, 0], [0, 0, 3]), ([0, 2, 0], [0, 0, 1.5])]
    return Capture(np.vstack([sheet(rng, at, [8, 0, 0], way) for at, way in sides]), viewpoint=np.array([4.0, 1, 1]))


@pytest.mark.parametrize(("family", "scale", "offset"), [("room", 1, 5e6), ("pipes", 1000, 0), ("shapes", 0.001, 0)])
def test_two_stations_are_aligned_from_any_pose(family, scale, offset):
    (source, pose), (target, other) = stations(family)
    far = [Capture(one.points * scale + offset, viewpoint=one.viewpoint * scale + offset) for one in (source, target)]
    found = primitiva.align(*far)
    assert found.status == "registered"
    errors = (carried(found.transform, far[0].points) - offset) / scale - carried(inverse(other) @ pose, source.points)
    assert np.abs(errors).max() < 0.003 * np.ptp(source.points, axis=0).max()
    ours, theirs = (primitiva.detect(one).primitives for one in far)
    assert len(found.matches) > 3
    assert all(ours[one].kind == theirs[two].kind for one, two in found.matches)


def test_spheres_alone_fix_a_pose_across_units():
    rng = np.random.default_rng(0)
    one, other = (np.vstack([ball(rng, at, 0.2) for at in ([0, 0, 0], [2, 0, 0], [0, 1, 0])]) for _ in range(2))
    found = primitiva.align(Capture(1000 * one, units=0.001), Capture(carried(POSE, other), units=1.0))
    assert np.abs(carried(found.transform, 1000 * one) - carried(POSE, one)).max() < 0.003


def test_a_corridor_names_its_free_motion():
    rng = np.random.default_rng(0)
    found = primitiva.align(corridor(rng), corridor(rng))
    assert (found.status, [one["kind"] for one in found.free]) == ("underdetermined", ["slide"])
    assert abs(found.free[0]["direction"][0]) > 0.999
    assert "slide along" in found.warnings[0]


def test_clutter_fixes_what_the_primitives_leave_free():
    rng = np.random.default_rng(0)
    scans = [corridor(rng) for _ in range(2)]
    for scan in scans:
        scan.points = np.vstack([scan.points, ball(rng, [2, 0.7, 0.4], 0.4)])
    moved = Capture(carried(POSE, scans[1].points), viewpoint=carried(POSE, scans[1].viewpoint))
    found = primitiva.align(scans[0], moved, kinds="plane")
    assert found.status == "registered"
    assert apart(found.transform, POSE, scans[0].points) < 0.01


def test_a_bare_box_is_ambiguous():
    rng, sides = np.random.default_rng(0), np.diag([1.0, 2, 3])
    box = np.vstack([sheet(rng, end * sides[k], sides[k - 1], sides[k - 2]) for k in range(3) for end in (0, 1)])
    found = primitiva.align(box[::2], carried(POSE, box[1::2]))
    assert (found.status, found.transform, len(found.candidates)) == ("ambiguous", None, 4)


def test_noise_has_no_pose():
    assert primitiva.align(*np.random.default_rng(0).random((2, 3000, 3))).transform is None


def test_a_sequence_keeps_ids_grows_extents_and_leaves_out_a_stranger(room):
    sequence = primitiva.Sequence()
    sequence.add(*room[0])
    before = sequence.model
    for stranger in (stations("pipes", 1)[0][0], np.full((5, 3), np.nan)):
        lost = sequence.add(stranger)
        assert (lost.status, lost.transform, lost.ids.max()) == ("lost", None, -1)
    for scan, pose in room[1:]:
        assert apart(sequence.add(scan).transform, pose, scan.points) < 0.02
    after = {one.id: one for one in sequence.model.primitives}
    for old in before.primitives[:4]:
        assert np.dot(after[old.id].parameters["normal"], old.parameters["normal"]) > 0.9999
        assert after[old.id].support > old.support
    assert {"plane", "cylinder", "sphere"} <= {one.kind for one in after.values()}
    assert len(sequence.model.labels) == len(sequence.capture.points)
    assert "Tracking was lost" in sequence.model.warnings[0]


def test_pieces_that_meet_keep_the_older_id_and_a_ghost_is_dropped():
    rng, sequence, eye = np.random.default_rng(0), primitiva.Sequence(), np.array([1.5, 0.5, 3])
    ghost = sheet(rng, [1.2, 0.3, 1], [0.4, 0, 0], [0, 0.3, 0.1], 600)
    for start, length, extra in [(0, 1, []), (2, 1, [ghost]), (0, 3, []), (0, 3, [])]:
        points = np.vstack([sheet(rng, [start, 0, 0], [length, 0, 0], [0, 1, 0], 6000), *extra])
        sequence.add(Capture(points, viewpoint=eye), np.eye(4))
        assert start == 0 or len(sequence.model.primitives) == 3
    (floor,) = sequence.model.primitives
    assert floor.id == 0
    assert np.ptp(floor.extent.bounds, axis=1) == pytest.approx([3, 1], abs=0.05)


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(fusion, "MOST_SURFELS", 2000)
    rng, sequence = np.random.default_rng(0), primitiva.Sequence()
    for step in range(16):
        sequence.add(sheet(rng, [0.7 * step, 0, 0], [1, 0, 0], [0, 1, 0]), np.eye(4))
    assert len(sequence.capture.points) < 3000
    assert [one.id for one in sequence.model.primitives] == [0]


def test_a_wrong_given_pose_is_named(room):
    sequence = primitiva.Sequence()
    sequence.add(*room[0])
    sequence.add(room[1][0], motions(np.eye(3), np.array([1.0, 1, 0.5])) @ room[1][1], name="second")
    assert sequence.model.warnings[0].endswith("second")
    with pytest.raises(PrimitivaError, match="rotation and a shift"):
        sequence.add(room[1][0], POSE.T)


def line(*numbers):
    return " ".join(map(str, np.hstack(numbers))) + "\n"


def block(pose):
    return "".join(map(line, pose))


def quaternion(pose):
    return np.append(pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat())


POSES = [np.linalg.matrix_power(POSE, power) for power in (1, 2, 3)]
LAYOUTS = {
    "each": {f"frame-{n}.pose.txt": block(pose) for n, pose in zip((1, 2, 10), POSES, strict=True)},
    "scannet": {f"pose/{n}.txt": block(pose) for n, pose in zip((1, 2, 10), POSES, strict=True)},
    "quaternions": {"pose.txt": "".join(line(quaternion(pose)) for pose in POSES)},
    "redwood": {"odometry.log": "".join(f"{n} {n} {n + 1}\n{block(pose)}" for n, pose in enumerate(POSES))},
    "kitti": {"poses.txt": "".join(line(pose[:3].ravel()) for pose in POSES)},
}


def write_frames(folder, names, texts):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(np.ones((4, 4), np.uint16) if "depth" in name else np.ones((4, 4, 3), np.uint8)).save(
            folder / name
        )
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_gives_its_frames_in_order_with_colours_and_poses(tmp_path, layout):
    write_frames(tmp_path, [f"{role}_{n}.png" for n in (10, 2, 1) for role in ("depth", "color")], LAYOUTS[layout])
    frames = read_folder(tmp_path, api.READS, None, False).frames
    assert [(one.path.name, one.color.name) for one in frames] == [
        (f"depth_{n}.png", f"color_{n}.png") for n in (1, 2, 10)
    ]
    np.testing.assert_allclose([one.pose for one in frames], POSES, atol=1e-9)
    assert all(one.pose is None for one in read_folder(tmp_path, api.READS, None, True).frames)


def test_the_poses_of_tum_are_interpolated(tmp_path):
    truth = "# timestamp tx ty tz qx qy qz qw\n100.00 0 0 0 0 0 0 1\n100.10 1 0 0 0 0 0 1\n"
    write_frames(
        tmp_path,
        ["depth/100.025.png", "depth/100.500.png", "rgb/100.031.png"],
        {"groundtruth.txt": truth, "depth.txt": "#"},
    )
    (first, late), scale = read_folder(tmp_path, api.READS, None, False)
    assert (first.pose[0, 3], first.color.name, late.pose, scale) == (pytest.approx(0.25), "100.031.png", None, 5000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n", "no list of poses"),
        ("0 0 0 9 9 9 9\n", "quaternion"),
        ("# tx ty tz qw qx qy qz\n" + "0 0 0 1 0 0 0\n" * 2, "its columns include qw qx"),
        ("X,Y,Z,QW,QX,QY,QZ\n" + "0,0,0,1,0,0,0\n" * 2, "its columns include QW,QX"),
        ("0 0 0 0 0 0 1\n", "Cannot match the 1 poses"),
    ],
)
def test_bad_poses_are_refused(tmp_path, text, cause):
    write_frames(tmp_path, ["depth_1.png", "depth_2.png"], {"poses.txt": text})
    with pytest.raises(PrimitivaError, match=cause):
        primitiva.detect(tmp_path)


def test_frames_before_the_first_pose_are_put_in_its_coordinates(tmp_path, room):
    for number in range(2):
        np.savetxt(tmp_path / f"scan{number}.xyz", room[0][0].points[number::2])
    np.savetxt(tmp_path / "scan1.pose.txt", POSE)
    poses = primitiva.detect(tmp_path).poses
    assert [(one["name"], one["status"]) for one in poses] == [("scan0.xyz", "registered"), ("scan1.xyz", "given")]
    np.testing.assert_allclose(poses[0]["transform"], POSE, atol=0.01)


def test_the_commands_take_a_folder_and_a_pair(tmp_path, room):
    (folder := tmp_path / "scans").mkdir()
    paths, result = [folder / f"scan{n}.xyz" for n in range(2)], tmp_path / "result.json"
    for path, part, pose in zip(paths, (slice(0, None, 2), slice(1, None, 2)), (POSE, np.eye(4)), strict=True):
        np.savetxt(path, carried(pose, room[0][0].points[part]))
    assert cli.main(["detect", str(folder), "-q", "-o", str(result), "--labels", str(tmp_path / "fused.ply")]) == 0
    schema = Path(primitiva.__file__).with_name("formats") / "result.schema.json"
    jsonschema.validate(json.loads(result.read_text()), json.loads(schema.read_text()))
    np.testing.assert_allclose(primitiva.load(result).poses[1]["transform"], POSE, atol=0.01)
    assert cli.main(["align", str(paths[1]), str(paths[0]), "-o", str(tmp_path / "pose.txt")]) == 0
    np.testing.assert_allclose(np.loadtxt(tmp_path / "pose.txt"), POSE, atol=0.01)
    assert cli.main(["detect", str(folder), "--labels", str(paths[0])]) != 0
    assert primitiva.read(folder, depth_scale=500).reading == {"depth_scale": 500}  # by which a command accepts it


def test_real_frames_are_tracked_and_their_main_planes_keep_their_ids(data):
    frames = read_folder(data / "rgbd" / "7scenes_seq", api.READS, None, False).frames[2:12:3]
    sequence, main = primitiva.Sequence(), None
    for files in frames:
        frame = sequence.add(files.path, None if main else files.pose)
        main = main or {one.id for one in sequence.model.primitives[:4]}
        assert main <= set(np.unique(frame.ids))
    assert np.linalg.norm((frame.transform - files.pose)[:3, 3]) < 0.03
    assert degrees_between(frame.transform, files.pose) < 1
