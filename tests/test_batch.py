"""Batches, on real processes and real clusters."""

import base64
import io
import json
import os
import shutil
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import psutil
import pytest
from PIL import Image

import primitiva
from benchmarks import batch as benchmark
from primitiva import PrimitivaError, cli
from primitiva.batches import cluster, finding, naming, records, rehearsals
from primitiva.batches.item import work_on
from primitiva.batches.judging import MEASURES, PICTURE_SIZE
from primitiva.batches.plan import Item, Plan
from primitiva.batches.sides import side_files
from primitiva.detectors.compiled import cache_folder
from primitiva.dispatch import COMMANDS

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any byte in a name")
ODD = '<img src=x onerror="a">&#?%41 \n' + os.fsdecode(b"\xff")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _in_this_process(monkeypatch):
    """Spares the start of a warm process, which the tests of crashes and clusters cover."""

    def run(plan, items, *_):
        for item in items:
            records.clear(plan, item, "detect")
            work_on(plan, item, tempfile.gettempdir())
        return {one.name: {"detect": records.load(records.record_path(plan, one, "detect"))} for one in items}

    monkeypatch.setattr("primitiva.batches.running._run", run)


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def write_floor(name, strays=0):
    rng = np.random.default_rng(0)
    np.savetxt(write(name), np.vstack([rng.random((600, 3)) * (1, 1, 0.001), rng.random((strays, 3))]))


def results(batch):
    return {item.input: next(iter(item.results.values())) for item in batch.items}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@on_linux
@pytest.mark.usefixtures("_in_this_process")
def test_a_tree_is_mirrored_reported_gated_and_not_done_twice(capsys):
    for name, strays in {"in/a.xyz": 0, "in/a.txt": 0, "in/deep/summary.xyz": 150, f"in/{ODD}.xyz": 0}.items():
        write_floor(name, strays)
    write("in/cut.ply", "ply\nformat ascii 1.0\n")
    write("in/LICENSE.txt", "Version 3, 29 June 2007\n" * 9)
    line = ["batch", "in", "-o", "in/out", "--jobs", "1"]
    assert cli.main(line) == 1
    assert "cut.ply: detect: Cannot read" in capsys.readouterr().err
    summary = json.loads(Path("in/out/summary.json").read_text())
    assert [item["input"] for item in summary["items"][:2]] == ["cut.ply", "deep/summary.xyz"]
    assert summary["counts"] == {"items": 5, "done": 4, "poor": 0, "failed": 1, "unchanged": 0}
    assert summary["ignored"] == ["LICENSE.txt"]
    assert summary["items"][1]["results"]["detect"]["error"] == pytest.approx(0.2, abs=0.02)
    for name in ("a.xyz", "a.txt", ODD[:-1] + "\N{REPLACEMENT CHARACTER}"):
        assert primitiva.load(f"in/out/{name}.json").to_dict() == primitiva.detect("in/a.xyz").to_dict()

    page = Page("in/out/index.html")
    pictures = [attributes["src"].partition("base64,")[2] for tag, attributes in page.tags if tag == "img"]
    assert [Image.open(io.BytesIO(base64.b64decode(one))).size for one in pictures] == [PICTURE_SIZE] * 4
    assert '<img src=x onerror="a">&#?%41' in page.text
    links = [unquote(attributes["href"], errors="surrogateescape") for tag, attributes in page.tags if tag == "a"]
    assert len(links) == 8
    assert all(Path("in/out", link).is_file() for link in links)

    Path("in/cut.ply").unlink()
    os.utime("in/a.xyz")
    assert cli.main(line) == 0
    assert cli.main([*line, "--max-error", "0.1"]) == 1
    assert "deep/summary.xyz: detect: its error" in capsys.readouterr().err
    assert json.loads(Path("in/out/summary.json").read_text())["counts"]["unchanged"] == 4


@pytest.fixture
def pending(monkeypatch):
    """The inputs that a batch would work on."""

    def stop(_plan, items, *_):
        raise LookupError({item.name for item in items})

    def run(*arguments, **options):
        monkeypatch.setattr("primitiva.batches.running._run", stop)
        with pytest.raises(LookupError) as caught:
            primitiva.batch(*arguments, **options)
        return caught.value.args[0]

    return run


@on_linux
def test_a_crash_or_a_hang_costs_one_item_and_a_change_redoes_one(pending, monkeypatch):
    for name in ("crash", "hang", "moved", "painted", "lost"):
        write(f"in/{name}.obj", f"mtllib {name}.mtl\n{TRIANGLE}")
    write("in/painted.mtl", "newmtl a\nmap_Kd -s 1 1 1 maps\\old oak.png\n")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(write("site/sitecustomize.py", FAULTS).parent.absolute())
        found = results(primitiva.batch("in", "out", time_limit=3, jobs=1))
    assert "Segmentation fault" in found.pop("crash.obj").failure
    assert "time limit of 3 s" in found.pop("hang.obj").failure
    assert [result.status for result in found.values()] == ["done"] * 3

    shutil.copytree("in", "copy")
    expected = {"crash.obj", "hang.obj"}
    assert pending("copy", "out") == expected
    write("in/moved.obj", Path("in/moved.obj").read_text().replace("v 1", "v 2"))
    write("in/maps/old oak.png", "new")
    assert pending("in", "out") == expected | {"moved.obj", "painted.obj"}
    Path("out/lost.json").unlink()
    assert pending("copy", "out") == expected | {"lost.obj"}
    assert len(pending("copy", "out", units="mm")) == 5
    assert len(pending("copy", "out", force=True)) == 5
    monkeypatch.setattr("primitiva.batches.running.version", lambda: "later")
    assert len(pending("copy", "out")) == 5


FAULTS = """
import os, signal, sys, time

def on_open(event, arguments):
    if event == "open" and str(arguments[0]).endswith("crash.obj"):
        os.kill(os.getpid(), signal.SIGSEGV)
    if event == "open" and str(arguments[0]).endswith("hang.obj"):
        time.sleep(600)

sys.addaudithook(on_open)
"""


@on_linux
def test_a_cluster_that_loses_a_worker_writes_what_single_commands_do(tmp_path):
    source, preset = tmp_path / "in", write("p.toml", "version = 1\n[colliders]\ncount = 2")
    benchmark.write_assets(source, 3, (".ply",))
    spread, started = benchmark.run_with_a_kill(source, tmp_path / "spread", preset)
    assert spread.ok
    assert started
    assert not benchmark.survivors(started)
    outputs = benchmark.contents(Path("spread"))
    assert len(outputs) == 3
    for name, data in outputs.items():
        line = ["colliders", str(source / name.with_suffix(".ply")), "--preset", "p.toml", "-o", name.name]
        assert cli.main(line) == 0
        assert Path(name.name).read_bytes() == data


@on_linux
def test_a_local_cluster_listens_on_loopback_only():
    with cluster.connected(None):
        listening = [one.laddr.ip for one in psutil.Process().net_connections() if one.status == psutil.CONN_LISTEN]
    assert set(listening) <= {"127.0.0.1"}


def test_tiles_come_back_in_order_and_few_are_held():
    from primitiva.batches.tiles import _mapped

    taken = []
    with cluster.connected(None) as client:
        for done, value in enumerate(_mapped(client, abs, (taken.append(one) or -one for one in range(9)))):
            assert value == done
            assert len(taken) <= done + 2
    assert len(taken) == 9


@on_linux
def test_links_are_followed_once_and_only_inputs_are_items():
    for name in ("in/z/a.ply", "in/.git/b.ply", "in/old/.primitiva/lock", "in/old/c.ply", "far/d.ply", "beside.ply"):
        write(name)
    for link, target in {"in/a": "z", "in/z/loop": "..", "in/up": "..", "in/far": "../far", "in/me": "me"}.items():
        Path(link).symlink_to(target)
    assert finding.walk(Path("in").resolve(), Path("out").resolve()).files == ["far/d.ply", "me", "z/a.ply"]

    Image.fromarray(np.ones((8, 8), np.uint16)).save("depth.png")
    Image.new("RGB", (8, 8)).save("color.png")
    np.savetxt("pose.txt", np.eye(4))
    np.savetxt("cloud.csv", np.ones((9, 3)), delimiter=";", header="x;y;z")
    np.save("labels.npy", np.ones(9, int))
    names = ["depth.png", "color.png", "pose.txt", "cloud.csv", "labels.npy", "a.mtl", "a.bin", "a.PLY", "a.urdf"]
    assert [name for name in names if finding.commands_for(Path(name), ["detect"], False)] == ["cloud.csv", "a.PLY"]
    calibration = write("intrinsics.txt", "8 8 4 4")
    assert [name for name in names[:2] if finding.commands_for(Path(name), ["detect"], False)] == ["depth.png"]
    assert calibration.absolute() in side_files(Path("depth.png"))


def test_a_gltf_depends_on_its_buffers_and_images():
    tree = {"asset": {"version": "2.0"}, "buffers": [{"uri": "a%20b.bin"}, {"uri": "data:,"}], "images": [{"uri": "c"}]}
    assert side_files(write("a.gltf", json.dumps(tree))) == [Path("a b.bin"), Path("c")]
    assert side_files(write("broken.gltf", "[]")) == []


def test_a_robot_depends_on_its_meshes_and_their_materials():
    write("meshes/arm.obj", f"mtllib paint.mtl\n{TRIANGLE}")
    link = '<link name="a"><visual><geometry><mesh filename="meshes/arm.obj"/></geometry></visual></link>'
    found = side_files(write("a.urdf", f'<robot name="r">{link}</robot>').absolute())
    assert {Path("meshes/arm.obj").absolute(), Path("meshes/paint.mtl").absolute()} <= set(found)


@pytest.mark.usefixtures("_in_this_process")
def test_what_was_written_for_an_item_that_now_fails_is_marked_stale():
    write_floor("in/a.xyz"), write_floor("in/b.xyz")
    assert primitiva.batch("in", "out").ok
    write("in/a.xyz", "torn"), write("in/b.xyz", "torn"), write("out/b.json", "edited by hand")
    assert primitiva.batch("in", "out").counts["failed"] == 2
    names = sorted(path.name for path in Path("out").glob("[ab].*"))
    assert names == ["a.json.npz.stale", "a.json.stale", "b.json", "b.json.npz.stale"]
    write_floor("in/a.xyz")
    assert results(primitiva.batch("in", "out"))["a.xyz"].outputs == ["a.json", "a.json.npz"]


def test_no_two_items_share_an_output():
    names = ["a.obj", "a.ply", "A.ply", "a.obj.stl", "summary.ply", "b.ply", "b.json/c.ply", "d.ply", "d_LOD1.ply"]
    names += ["é" * 125 + ".ply", "x/a.obj"]
    items = naming.items_of({name: ["lod"] for name in names}, {"lod": [".json", ".ply"]})
    outputs = [path for item in items for path in item.outputs["lod"]]
    others = ["summary.json", "b.json", "d_LOD1.ply"]
    assert len({path.casefold() for path in outputs + others}) == 2 * len(names) + len(others)
    assert max(len(path.encode()) for path in outputs) < 240
    assert items[-1].outputs["lod"] == ["x/a.json", "x/a.ply"]


@pytest.mark.parametrize(
    ("line", "table", "cause"),
    [
        ("absent -o out", "", "no such folder"),
        ("in/a.obj -o out", "", "not a folder"),
        ("empty -o out", "", "has no input"),
        ("in -o in/.", "", "it is the input"),
        ("in -o in/more", "", "files that no batch wrote"),
        ("in -o in/a.obj", "", "Cannot write in"),
        ("in -o out", "[lod]\noutputs = ['dxf']", "lod cannot write '.dxf'"),
        ("in -o out", "[lod]\noutputs = []", "must be suffixes"),
        ("in -o out", "[lod]\nmax_error = 5", "at most 1"),
        ("in -o out", "[lod]\noutputs = '.fbx'\ntarget = 'godot'", "takes .glb"),
        ("in -o out --scheduler nowhere://", "", "Cannot reach a Dask scheduler"),
    ],
)
def test_what_no_item_could_do_is_refused_at_once(line, table, cause, capsys):
    write("in/a.obj", TRIANGLE), write("in/more/a.ply"), write("empty/a.mtl"), write("p.toml", f"version = 1\n{table}")
    assert cli.main(["batch", *line.split(), "--preset", "p.toml"]) == 1
    assert cause in capsys.readouterr().err


@on_linux
@pytest.mark.parametrize("place", ["in/a.ply", "out/link/a.ply", "out/linked.ply", "out/p.toml"])
def test_an_input_is_never_overwritten(place, monkeypatch):
    write("in/a.ply"), write("out/linked.ply"), write("out/p.toml", "version = 1")
    Path("out/link").symlink_to("../in")
    Path("in/b.ply").symlink_to("../out/linked.ply")
    monkeypatch.setattr("primitiva.batches.running._run", lambda plan, *_: plan.check_place(Path(place)))
    with pytest.raises(PrimitivaError, match="never overwritten"):
        primitiva.batch("in", "out", preset="out/p.toml")


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(PrimitivaError, match=r"primitiva\[batch\]"):
        primitiva.batch("in", "out")


def test_every_command_has_a_measure_and_a_rehearsal():
    assert MEASURES.keys() == COMMANDS.keys()
    assert all(rehearsals.rehearsals_for(command, {}) for command in COMMANDS)


def test_warmup_fills_the_cache_that_commands_use():
    assert primitiva.warmup(["rig"], threads=1) == cache_folder()


def test_a_new_example_in_a_library_changes_the_work():
    plan = Plan("in", "out", str(Path.cwd()), {}, {"scene": {"library": "library"}}, 1, "1")
    item, keys = Item("room.ply", {"scene": ["room.json"]}), set()
    for name in ("chair/a.obj", "chair/b.obj", "chair/readme.txt"):
        write(f"library/{name}", TRIANGLE)
        keys.add(plan.key(item, "scene"))
    assert len(keys) == 2
    assert [path.name for path in plan.examples("scene").values()] == ["a.obj", "b.obj"]
