"""Each way to install does the job on the example scan, in a new environment outside the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import version

import pytest

from scripts import build_extension
from scripts.build_extension import ROOT
from scripts.run import programs, this_python

pytestmark = pytest.mark.install

EXAMPLE = ROOT / "examples" / "plate.ply"
KINDS = {"plane", "sphere", "cylinder", "cone", "torus"}
UV = (sys.executable, "-m", "uv")

USE_EXTENSION = """
import sys
import bpy

archive, scan = sys.argv[1:]
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
assert "bl_ext.user_default.primitiva" in bpy.context.preferences.addons
assert not {"numba", "scipy"} & sys.modules.keys()
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.wm.ply_import(filepath=scan)
assert bpy.ops.primitiva.detect() == {"FINISHED"}
assert len(bpy.data.objects) > 20

from bl_ext.user_default import primitiva

primitiva.detect(scan).save("plate.json")
"""


@pytest.fixture
def run(tmp_path):
    """Runs a command in an empty folder, with no way to the checkout and with a Blender profile of its own."""
    (tmp_path / "profile").mkdir()
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile"), "PYTHONPATH": ""}
    return lambda *command: subprocess.run(command, cwd=tmp_path, env=environment, check=True)


@pytest.fixture
def install(run, tmp_path):
    """Makes an environment with only these packages, and gives the folder of its programs."""

    def install(*requirements):
        run(*UV, "venv", "--quiet", "--python", sys.executable, "environment")
        run(*UV, "pip", "install", "--quiet", "--python", tmp_path / "environment", *requirements)
        return programs(tmp_path / "environment")

    return install


def kinds_in(result):
    return {primitive["kind"] for primitive in json.loads(result.read_text("utf-8"))["primitives"]}


def test_wheel_detects_without_blender(run, install, tmp_path):
    build_extension.copy_sources(tmp_path / "sources")
    run(*UV, "build", "--quiet", "--python", sys.executable, "--out-dir", "dist", "sources")  # by way of the sdist
    installed = install(next(tmp_path.glob("dist/*.whl")))
    run(installed / "primitiva", "detect", EXAMPLE, "-o", "plate.json")
    assert kinds_in(tmp_path / "plate.json") == KINDS


def test_git_url_with_the_blender_extra_writes_a_blend_file(run, install, tmp_path):
    installed = install(f"primitiva[blender] @ git+{ROOT.as_uri()}", f"bpy=={version('bpy')}")
    run(installed / "python", "-m", "primitiva", "detect", EXAMPLE, "-o", "plate.json", "-o", "plate.blend")
    assert kinds_in(tmp_path / "plate.json") == KINDS
    assert (tmp_path / "plate.blend").stat().st_size > 0


def test_zip_runs_on_its_own_wheels_and_blenders_oldest_numpy(run, install, tmp_path):
    system = sysconfig.get_platform()[:3]
    platform = next(name for name in build_extension.PLATFORMS if name.startswith(system))
    archive = build_extension.build(platform, this_python(), tmp_path)
    wheels = {wheel.name.split("-")[0] for wheel in zipfile.Path(archive, "wheels/").iterdir()}
    assert wheels >= {"llvmlite", "numba", "scipy"}
    assert "numpy" not in wheels

    python = install(f"bpy=={version('bpy')}", f"numpy=={build_extension.NUMPY[this_python()]}") / "python"
    run(python, "-c", USE_EXTENSION, archive, EXAMPLE)
    assert kinds_in(tmp_path / "plate.json") == KINDS
